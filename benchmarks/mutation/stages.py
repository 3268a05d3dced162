"""Run mutants against one suite, and remember on disk what became of each."""

import importlib
import json
import math
import sys
import traceback
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TextIO

from benchmarks.mutation import forks
from benchmarks.mutation.suites import Checks, Survey, within
from benchmarks.mutation.targets import PACKAGE, ROOT, Lines, Target
from benchmarks.mutation.tracing import lines_run

CACHE = ROOT / ".mutation_cache"
REPLAY, LEAST_REPLAY = 0.35, 0.005  # Seconds of recorded calls: for a mutant, and for each check.


@dataclass
class Fate:
    killer: str = ""
    suspect: str = ""
    """The killer in a run that was forgotten, to be tried first."""
    passed: list[str] = field(default_factory=list)
    """The versions of the checks that it has survived, or that never reach it."""


@dataclass(frozen=True)
class Stage:
    suite: str
    """A module of this package."""

    def fate(self, target: Target) -> Fate:
        path = self._path(target)
        return Fate(**json.loads(path.read_text(encoding="utf-8"))) if path.exists() else Fate()

    def record(self, target: Target, fate: Fate) -> None:
        self._path(target).parent.mkdir(parents=True, exist_ok=True)
        self._path(target).write_text(json.dumps(asdict(fate)), encoding="utf-8")

    def forget(self, target: Target) -> None:
        fate = self.fate(target)
        suspect = fate.killer.removesuffix(forks.OUT_OF_TIME) or fate.suspect
        self.record(target, Fate(suspect=suspect))

    def survivors(self, targets: Sequence[Target]) -> list[Target]:
        return [target for target in targets if not self.fate(target).killer]

    def run(self, targets: Sequence[Target], seconds: float = math.inf) -> None:
        """Each survivor meets up to `seconds` of the checks that it has not met before."""

        def in_own_process(report: TextIO) -> None:
            try:
                self._run(targets, seconds)
            except BaseException:
                traceback.print_exc()
                raise

        if forks.in_fork(in_own_process)[1]:
            raise SystemExit(f"{self.suite} could not be run")

    def _run(self, targets: Sequence[Target], seconds: float) -> None:
        def hunt(checks: Checks) -> None:
            importing.close()
            Hunt(self, checks, frozenset(on_import), targets).run(seconds)

        with ExitStack() as importing:
            on_import = importing.enter_context(lines_run())
            importlib.import_module(self.module).with_checks(hunt)

    @property
    def module(self) -> str:
        return f"{__package__}.{self.suite}"

    def _path(self, target: Target) -> Path:
        return CACHE / self.suite / f"{target.key}.json"


class Hunt:
    """One loaded suite. It learns which checks kill in which function, and tries those first."""

    def __init__(
        self, stage: Stage, checks: Checks, on_import: Lines, targets: Sequence[Target]
    ) -> None:
        self.stage, self.checks, self.on_import = stage, checks, on_import
        self.versions = {name: check.version for name, check in checks.items()}
        self.surveys: dict[str, Survey] = {}
        self.kills: Counter[tuple[str, ...]] = Counter()
        self.targets = stage.survivors(targets)
        for target in targets:
            self._learn(target, stage.fate(target).killer)

    def run(self, seconds: float) -> None:
        fates = [self.stage.fate(target) for target in self.targets]
        due = {name for fate in fates for name in self._unmet(fate)}
        for name in filter(due.__contains__, self.checks):
            self._survey(name)
        forks.forget_results()
        self._require_that_no_change_survives()
        self._sweep(self.targets, seconds)

    def _survey(self, name: str) -> None:
        forks.forget_results()
        if survey := self.checks[name].survey():
            self.surveys[name] = survey
        else:
            print(f"{name} fails with nothing changed, and is left out", file=sys.stderr)
            del self.versions[name]

    def _require_that_no_change_survives(self) -> None:
        """Both ways of installing a mutant, on the source as it is."""
        path = PACKAGE / "design.py"
        code = compile(path.read_text(encoding="utf-8"), path, "exec")
        cheapest = sorted(self.surveys, key=lambda name: self.surveys[name].seconds)
        plan = self._plan(cheapest, 1, None)
        in_place = forks.killer_in_place(code, "Design.fit", self.checks, plan)
        if killer := in_place or forks.killer_on_import(code, self.stage.module, plan):
            raise SystemExit(f"{killer} fails in a fork, with nothing changed")

    def _sweep(self, targets: Sequence[Target], seconds: float) -> None:
        for count, target in enumerate(targets, 1):
            fate = self.stage.fate(target)
            if not fate.killer and self._unmet(fate):
                self.stage.record(target, self._try(target, fate, seconds))
            if count % 100 == 0:
                print(f"{self.stage.suite}: {count} of {len(targets)}", file=sys.stderr)

    def _unmet(self, fate: Fate) -> list[str]:
        passed = set(fate.passed)
        return [name for name, version in self.versions.items() if version not in passed]

    def _try(self, target: Target, fate: Fate, seconds: float) -> Fate:
        at_import = not target.function or (target.in_body and target.lines & self.on_import)
        changed = None if at_import else target.lines
        unmet = self._unmet(fate)
        reaching = [name for name in unmet if self.surveys[name].reaches(changed)]
        reaching.sort(key=lambda name: (name != fate.suspect, -self._promise(target, name)))
        plan = self._plan(reaching, seconds, changed)
        if killer := self._killer(target, plan, changed) if plan else "":
            self._learn(target, killer)
            return Fate(killer)
        left = set(reaching) - set(plan)
        return Fate(passed=[self.versions[name] for name in self.versions if name not in left])

    def _killer(self, target: Target, plan: forks.Plan, changed: Lines | None) -> str:
        code = target.compiled()
        if changed and target.in_body and forks.fits_in_place(code, target.function):
            return forks.killer_in_place(code, target.function, self.checks, plan)
        return forks.killer_on_import(code, self.stage.module, plan)

    def _plan(self, names: Sequence[str], seconds: float, changed: Lines | None) -> forks.Plan:
        chosen = within(seconds, names, lambda name: self.surveys[name].seconds)
        share = max(LEAST_REPLAY, REPLAY / max(len(chosen), 1))
        return {name: self.surveys[name].narrowed(changed, share) for name in chosen}

    def _learn(self, target: Target, killer: str) -> None:
        self.kills.update([(killer, target.module), (killer, target.module, target.function)])

    def _promise(self, target: Target, name: str) -> float:
        """Kills to be expected for each second."""
        nearby = self.kills[name, target.module, target.function]
        odds = 1 + self.kills[name, target.module] + 20 * nearby
        return odds / (self.surveys[name].seconds + 0.005)
