"""Run the named benchmark or, with no name, every benchmark of speed."""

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
parser.add_argument("name", nargs="?", choices=NAMES)
parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for a benchmark that takes any")

if __name__ == "__main__":
    chosen = parser.parse_args()
    print(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}")
    for name in [chosen.name] if chosen.name else [x for x in NAMES if x.endswith("_speed")]:
        print(f"\n## {name}\n", flush=True)
        main = importlib.import_module(f"benchmarks.{name}").main
        main(chosen.arguments) if chosen.arguments else main()
