"""Time and memory of `hatlab simulate` and `hatlab.simulate`, from the usual size upward."""

from collections.abc import Iterator

import hatlab
from benchmarks.simulate_command import simulate, study
from benchmarks.timing import best_seconds, print_table

GRID = {"errors": "ar1 = [0, 0.6]", "analysis": 'methods = ["classical", "hc3", "gls"]'}
RUNS = (
    (20, 2, 10**4, False),
    (20, 2, 10**8, False),
    (200, 10, 10**4, True),
    (2000, 10, 10**4, True),
    (10**5, 10, 10**3, False),
    (10**5, 10, 10**3, True),
)


def command_line() -> Iterator[list[str]]:
    for n, k, replicates, grid in RUNS:
        timed = simulate(study(n, k, **(GRID if grid else {})), replicates)
        cells = "2 ρ × 3 methods" if grid else "one"
        times = f"{timed.simulating:.2f} s", f"{timed.whole:.1f} s"
        yield [f"{n}×{k}", cells, f"{replicates:,}", *times, f"{timed.megabytes:.0f} MB"]


def python() -> Iterator[list[str]]:
    for replicates in (10**4, 10**5, 10**6):
        settings = {"design": {"n": 50, "p": 3}, "replicates": replicates}
        seconds = best_seconds(lambda settings=settings: hatlab.simulate(settings).table)
        yield ["50×4", f"{replicates:,}", f"{1000 * seconds:.0f} ms"]


def main() -> None:
    header = ["n×k", "cells", "replicates", "simulating", "whole command", "peak memory"]
    print_table(header, command_line())
    print_table(["n×k", "replicates", "`hatlab.simulate(study).table`"], python())
