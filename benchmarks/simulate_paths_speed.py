"""Replicates a second on each path through `hatlab simulate`, beside a peer written for it."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import simulate_peers as peers
from benchmarks.simulate_command import rate, short, simulate, study
from benchmarks.timing import print_table

SIZES = ((20, 2), (50, 4), (1000, 10))
AR1 = "ar1 = 0.6"
PATHS: dict[str, tuple[dict[str, str], Callable[..., object]]] = {
    "HC3": ({"analysis": 'methods = "hc3"'}, partial(peers.vectorised, method="hc3")),
    "AR(1) errors": ({"errors": AR1}, partial(peers.vectorised, rho=0.6)),
    "Newey–West": (
        {"errors": AR1, "analysis": 'methods = "newey-west"'},
        partial(peers.vectorised, method="newey-west", rho=0.6),
    ),
    "Prais–Winsten": (
        {"errors": AR1, "analysis": 'methods = "prais-winsten"'},
        partial(peers.vectorised_prais_winsten, rho=0.6),
    ),
    "redrawn design": ({"design": "redraw = true"}, peers.vectorised_redrawn),
}


def _row(path: str, n: int, k: int, peer: float, ours: float) -> list[str]:
    return [path, f"{n}×{k}", short(peer), short(ours), f"{ours / peer:.1f}×"]


def built_in() -> Iterator[list[str]]:
    for path, (settings, peer) in PATHS.items():
        for n, k in SIZES:
            theirs = rate(partial(peer, peers.gaussian_design(n, k)), 4 * 10**6 // n)
            replicates = round(1.5 * theirs)
            ours = replicates / simulate(study(n, k, **settings), replicates).simulating
            yield _row(path, n, k, theirs, ours)


def own_function() -> Iterator[list[str]]:
    analysis = f"methods = '{peers.__file__}:statsmodels_fit'"
    for n, k in SIZES:
        loop = partial(peers.loop, peers.gaussian_design(n, k), method=peers.statsmodels_fit)
        theirs = rate(loop, 2000)
        replicates = round(10 * theirs)
        timed = simulate(study(n, k, analysis=analysis), replicates, "--allow-code")
        yield _row("own function", n, k, theirs, replicates / timed.simulating)
        text = study(n, k, analysis=f"methods = '{peers.__file__}:block_fit'")
        replicates = 10**9 // n
        timed = simulate(text, replicates, "--allow-code")
        theirs = rate(partial(peers.vectorised, peers.gaussian_design(n, k)), 4 * 10**6 // n)
        yield _row("own function, vectorised", n, k, theirs, replicates / timed.simulating)


def main() -> None:
    print_table(["path", "n×k", "vectorised NumPy", "hatlab", "ratio"], built_in())
    print("The user's own function: statsmodels beside a plain loop, and NumPy beside NumPy:\n")
    print_table(["path", "n×k", "peer", "hatlab", "ratio"], own_function())
