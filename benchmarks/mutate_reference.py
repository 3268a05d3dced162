"""Does the ledger notice when reference_impl is changed?

Each mutant meets the ledger alone. Those that survive meet the reference's own tests. The rest
must be listed, with a reason, in equivalent_mutants/. Results are kept in .mutation_cache, so a
run resumes, and a survivor meets only new checks. Needs Linux. See docs/mutation.md.
"""

import argparse
import math
import os
import tomllib
from collections.abc import Collection, Sequence
from pathlib import Path

from benchmarks.mutation.forks import OUT_OF_TIME
from benchmarks.mutation.stages import Stage
from benchmarks.mutation.targets import MODULES, Target, targets
from benchmarks.timing import print_table

LEDGER, TESTS = Stage("ledger_suite"), Stage("unit_suite")
STAGES = {"ledger": LEDGER, "tests": TESTS}
EQUIVALENTS = Path(__file__).with_name("equivalent_mutants")


def equivalents() -> set[str]:
    files = (tomllib.loads(path.read_text(encoding="utf-8")) for path in EQUIVALENTS.glob("*.toml"))
    groups = (group for file in files for group in file["group"] if group["reason"])
    return {line for group in groups for line in group["mutants"].splitlines()}


def score(mutants: Sequence[Target], listed: Collection[str]) -> list[object]:
    past_ledger = LEDGER.survivors(mutants)
    past_tests = TESTS.survivors(past_ledger)
    killed = len(mutants) - len(past_ledger)
    explained = sum(mutant.name in listed for mutant in past_tests)
    by_ledger = f"{killed} ({killed / len(mutants):.0%})"
    by_tests = len(past_ledger) - len(past_tests)
    return [len(mutants), by_ledger, by_tests, explained, len(past_tests) - explained]


def report(by_module: dict[str, list[Target]], listed: set[str]) -> None:
    mutants = [mutant for each in by_module.values() for mutant in each]
    header = ["module", "mutants", "killed by the ledger", "then by tests", "equivalent", "left"]
    rows = {**by_module, "all": mutants}.items()
    print_table(header, ([name, *score(each, listed)] for name, each in rows if each))
    killers = (LEDGER.fate(each).killer or TESTS.fate(each).killer for each in mutants)
    endless = sum(killer.endswith(OUT_OF_TIME) for killer in killers)
    print(f"{endless} of those killed ran out of time.")
    alive = TESTS.survivors(LEDGER.survivors(mutants))
    faults = [f"line {m.change.original.lineno}: {m.name}" for m in alive if m.name not in listed]
    stale = listed - {mutant.name for mutant in alive}
    in_scope = (name for name in stale if name.split(":")[0].split(".")[0] in by_module)
    faults += [f"listed, but killed or gone: {name}" for name in sorted(in_scope)]
    if faults:
        print("\n".join(faults))
        raise SystemExit(1)


def options(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="mutate_reference", description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help=", ".join(MODULES))
    parser.add_argument("--stages", nargs="*", choices=STAGES, default=STAGES, help="to be run")
    parser.add_argument("--fresh", action="store_true", help="trust no earlier result")
    parser.add_argument("--recheck", action="store_true", help="trust no earlier kill")
    parser.add_argument(
        "--seconds", type=float, default=math.inf, help="of tests for each mutant, in this run"
    )
    parser.add_argument(
        "--unlisted", action="store_true", help="do not run the mutants listed as equivalent"
    )
    chosen = parser.parse_args(arguments)
    if unknown := set(chosen.modules) - set(MODULES):
        parser.error(f"reference_impl has no module {unknown.pop()}")
    return chosen


def main(arguments: Sequence[str] = ()) -> None:
    chosen, listed = options(arguments), equivalents()
    os.environ["OMP_NUM_THREADS"] = "1"  # Before NumPy loads: idle threads would use up the time.
    by_module = {module: list(targets(module)) for module in chosen.modules or MODULES}
    mutants = [mutant for each in by_module.values() for mutant in each]
    alive = [mutant for mutant in mutants if not (chosen.unlisted and mutant.name in listed)]
    for name, stage in STAGES.items():
        if name in chosen.stages:
            for mutant in alive:
                if chosen.fresh or (chosen.recheck and stage.fate(mutant).killer):
                    stage.forget(mutant)
            stage.run(alive, chosen.seconds if stage is TESTS else math.inf)
        alive = stage.survivors(alive)
    report(by_module, listed)
