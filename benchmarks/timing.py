"""Clocks and tables that the benchmarks share."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

HATLAB = str(Path(sys.executable).with_name("hatlab"))


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    stdout: str


def best_seconds(action: Callable[[], object], *, repeats: int = 3) -> float:
    """The least wall time of several runs: whatever else the machine does only adds to it."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


# A process starts with its parent's peak memory, so a small one stands between us and the command.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - start
print("\\n", os.waitstatus_to_exitcode(status), seconds, usage.ru_maxrss / 1024, file=sys.stderr)
"""


def run_command(*command: str | Path, expect: Sequence[int] = (0,)) -> Usage:
    """Wall time, peak memory (on Linux) and output of one run of a command."""
    launcher = [sys.executable, "-IS", "-c", _LAUNCHER, *command]
    run = subprocess.run(launcher, capture_output=True, text=True, check=True)
    status, seconds, megabytes = run.stderr.split()[-3:]
    if int(status) not in expect:
        raise RuntimeError(f"{command} ended with status {status}:\n{run.stderr}")
    return Usage(float(seconds), float(megabytes), run.stdout)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, each row printed as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
