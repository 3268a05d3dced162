"""Run the named benchmarks or, with no name, every benchmark of speed."""

import argparse
import importlib
import os
import platform
from pathlib import Path

NAMES = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef main(" in path.read_text(encoding="utf-8")
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
names = parser.parse_args().names or [name for name in NAMES if name.endswith("_speed")]
if unknown := set(names) - set(NAMES):
    parser.error(f"no benchmark is named {unknown.pop()}; choose from {', '.join(NAMES)}")

if __name__ == "__main__":
    print(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}")
    for name in names:
        print(f"\n## {name}\n", flush=True)
        importlib.import_module(f"benchmarks.{name}").main()
