"""Run the whole ledger on fresh seeds, and count the false alarms and the missed controls."""

import secrets
import time

import hatlab
from benchmarks.timing import print_table

SEEDS = 20


def one_run(seed: int) -> list[object]:
    start = time.perf_counter()
    evidence = [piece for claim in hatlab.verify(seed=seed).claims for piece in claim.evidence]
    false_alarms = sum(not piece.passed for piece in evidence)
    missed = sum(not piece.control_rejected for piece in evidence)
    return [seed, len(evidence), false_alarms, missed, f"{time.perf_counter() - start:.0f}"]


def main() -> None:
    header = ["seed", "checks", "false alarms", "missed controls", "seconds"]
    print_table(header, (one_run(secrets.randbits(32)) for _ in range(SEEDS)))
