"""A whole study, from the command line and from Python, beside vectorised NumPy doing the same.

The peer counts coverage and stops. hatlab adds exact values and, as a command, its report.
"""

import sys
import tomllib

import hatlab
from benchmarks import simulate_peers as peers
from benchmarks.simulate_command import simulate, study
from benchmarks.timing import best_seconds, print_table, run_command

ONE = [0], ["classical"]
GRID = [0, 0.6], ["classical", "hc3", "gls"]
RUNS = (
    (50, 4, 10**4, ONE),
    (50, 4, 10**5, ONE),
    (50, 4, 10**7, ONE),
    (200, 10, 10**4, GRID),
    (2000, 10, 10**4, GRID),
    (20_000, 10, 10**3, GRID),
)


def row(n: int, k: int, replicates: int, cells: tuple[list[float], list[str]]) -> list[str]:
    rhos, methods = cells
    text = study(n, k, errors=f"ar1 = {rhos}", analysis=f"methods = {methods}")
    arguments = n, k, replicates, rhos, methods
    script = f"from benchmarks.simulate_peers import each_cell; each_cell{arguments}"
    repeats = 3 if n * replicates < 10**7 else 1
    command = simulate(text, replicates, repeats=repeats)
    seconds = (
        command.whole,
        min(run_command(sys.executable, "-c", script).seconds for _ in range(repeats)),
        best_seconds(
            lambda: hatlab.simulate(tomllib.loads(text), reps=replicates).rows, repeats=repeats
        ),
        best_seconds(lambda: peers.each_cell(*arguments), repeats=repeats),
    )
    size = f"{n:,}×{k}", str(len(rhos) * len(methods)), f"{replicates:,}"
    return [*size, *(f"{time:#.2g} s" for time in seconds), f"{command.megabytes:.0f} MB"]


def main() -> None:
    header = ["n×k", "cells", "replicates", "`hatlab simulate`", "NumPy script"]
    header += ["`hatlab.simulate`", "NumPy function", "command's memory"]
    print_table(header, (row(*run) for run in RUNS))
