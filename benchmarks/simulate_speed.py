"""Replicates a second of `hatlab simulate`, beside the ways that people write the same study."""

from collections.abc import Iterator
from functools import partial

from benchmarks import simulate_peers as peers
from benchmarks.simulate_command import rate, short, simulate, study
from benchmarks.timing import print_table

SIZES = ((20, 2), (50, 4), (200, 5), (1000, 10))
RHOS = [-0.5, 0, 0.3, 0.6, 0.9]
METHODS = ["classical", "hc0", "hc3", "newey-west", "gls"]


def one_cell() -> Iterator[list[str]]:
    for n, k in SIZES:
        X = peers.gaussian_design(n, k)
        replicates = 2 * 10**8 // n
        ours = replicates / simulate(study(n, k), replicates, repeats=3).simulating
        loop = rate(partial(peers.loop, X, method=peers.statsmodels_fit), 500)
        numpy = rate(partial(peers.vectorised, X), 2 * 10**7 // n)
        floor = rate(partial(peers.draw_floor, X), 5 * 10**7 // n)
        rates = map(short, (loop, numpy, floor, ours))
        yield [f"{n}×{k}", *rates, f"{ours / numpy:.2f}×", f"{ours / floor:.0%}"]


def grid() -> Iterator[list[str]]:
    for n, k in SIZES:
        replicates = 3 * 10**7 // n
        text = study(n, k, errors=f"ar1 = {RHOS}", analysis=f"methods = {METHODS}")
        timed = simulate(text, replicates)
        each_cell = partial(peers.each_cell, n, k, rhos=RHOS, methods=METHODS)
        numpy, ours = rate(each_cell, 2 * 10**6 // n), replicates / timed.simulating
        rest = f"{timed.whole - timed.simulating:.1f} s"
        yield [f"{n}×{k}", short(numpy), short(ours), f"{ours / numpy:.1f}×", rest]


def main() -> None:
    print("Coverage of classical intervals under normal errors, in replicates a second:\n")
    peer_names = ["statsmodels loop", "vectorised NumPy", "draws alone"]
    print_table(["n×k", *peer_names, "hatlab", "against NumPy", "of the draw floor"], one_cell())
    print("Five values of ρ by five methods, in replicates of the whole grid a second:\n")
    header = ["n×k", "NumPy, cell by cell", "hatlab", "against NumPy"]
    print_table([*header, "start-up, exact values and report"], grid())
