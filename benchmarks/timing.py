"""Clocks and tables that the benchmarks share."""

import os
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


def run_command(*command: str | Path, expect: Sequence[int] = (0,)) -> Usage:
    """Wall time, peak memory (on Linux) and output of one run of a command."""
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdout is not None
        stdout = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in expect:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Usage(time.perf_counter() - start, usage.ru_maxrss / 1024, stdout)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, each row printed as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
