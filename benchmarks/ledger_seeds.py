"""Run the whole ledger on fresh seeds, and count the false alarms and the missed controls."""

import secrets
import time
from collections.abc import Sequence

import hatlab
from benchmarks.timing import print_table

SEEDS = 20


def one_run(seed: int) -> list[object]:
    start = time.perf_counter()
    evidence = [piece for claim in hatlab.verify(seed=seed).claims for piece in claim.evidence]
    false_alarms = sum(not piece.passed for piece in evidence)
    missed = sum(not piece.control_rejected for piece in evidence)
    used = max(piece.finding.tolerance_used or 0 for piece in evidence if piece.finding)
    seconds = time.perf_counter() - start
    return [seed, len(evidence), false_alarms, missed, f"{used:.0%}", f"{seconds:.0f}"]


def main(arguments: Sequence[str] = ()) -> None:
    """The one argument is the number of seeds."""
    header = ["seed", "checks", "false alarms", "missed controls", "tolerance used", "seconds"]
    count = int(arguments[0]) if arguments else SEEDS
    print_table(header, (one_run(secrets.randbits(32)) for _ in range(count)))
