"""Explain a wrong answer by reproducing it. An explanation that misses on any case is dropped.

The simplest is tried first: earlier mistakes of the student's own, then one mistake of the
catalogue or another convention, then both together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from grading import conventions
from grading.answer_key import Case
from grading.comparison import agrees
from grading.contract import Task
from grading.inheritance import OTHER_ROUTES, OwnAnswers, informative
from grading.mistakes import FORMULAS, OTHER_CONVENTION, ROUNDED
from grading.mistakes.mistake import Mistake
from grading.settings import Conventions
from grading.worker.wire import Array
from grading.worksheet import STEPS, Changes

MOST_DECIMALS = 12
# A wrong formula can be singular, misshapen or circular, and then it predicts nothing.
_NO_PREDICTION = (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError)


class Suspect(NamedTuple):
    mistake: Mistake
    changes: Changes


class Source(NamedTuple):
    """An earlier wrong task, and one way in which it could reach a later one."""

    charged_at: tuple[str, ...]
    changes: Changes
    mistake: Mistake | None = None


@dataclass(frozen=True)
class Diagnosis:
    mistake: Mistake | None = None
    carried_from: tuple[str, ...] = ()
    carried: bool = False
    """True when there is no new mistake in this task."""
    alike: tuple[Mistake, ...] = ()
    """Other mistakes that give the very same answers, so that none can be ruled out."""


@dataclass(frozen=True)
class Evidence:
    """A task's cases and the student's answers, which stop short if a call failed."""

    cases: Sequence[Case]
    values: Sequence[Array]
    wrong: Sequence[int]

    def reproduced_by(self, changes: Changes) -> bool:
        """A wrong formula may be undefined where the student's is, but mostly numbers must match."""
        undefined = 0
        for index in dict.fromkeys([self.wrong[0], *range(len(self.cases))]):
            case = self.cases[index]
            predicted = predict(case, changes)
            if index >= len(self.values):  # Python raises an error where NumPy gives infinity.
                matches = not np.isfinite(predicted).all()
            else:
                matches = agrees(self.values[index], predicted, case.yardstick.tolerance(predicted))
            if not matches:
                return False
            undefined += index >= len(self.values) or not np.isfinite(predicted).any()
        return undefined < len(self.cases) / 2

    def is_rounded(self) -> bool:
        return len(self.values) == len(self.cases) and any(
            all(map(_rounds_to, self.cases, self.values, [decimals] * len(self.cases)))
            for decimals in range(MOST_DECIMALS + 1)
        )


def predict(case: Case, changes: Changes) -> Array:
    try:
        with np.errstate(all="ignore"):
            answer = getattr(case.worksheet(changes), case.task.name)
            return np.asarray(answer, dtype=float).squeeze()
    except _NO_PREDICTION:
        return np.full(case.expected.shape, np.nan)


def _rounds_to(case: Case, value: Array, decimals: int) -> bool:
    with np.errstate(all="ignore"):
        whole = np.allclose(value, np.round(value, decimals), rtol=1e-14, atol=0)
    return whole and agrees(value, case.expected, case.tolerance + 0.5 * 10.0**-decimals)


class Suspects:
    """What could go wrong in one task. It is worked out once for a class."""

    def __init__(self, task: Task, example: Case) -> None:
        self._task, self._example = task, example
        self.steps = self._steps_used({})
        ways = (Suspect(mistake, changes) for mistake in FORMULAS for changes in mistake.ways)
        reaching = (suspect for suspect in ways if self.steps & suspect.changes.keys())
        self.mistakes = [
            *_other_conventions(task, example.conventions),
            *sorted(reaching, key=self._lateness, reverse=True),
        ]
        routes = (route for route in OTHER_ROUTES if self.steps & route.keys())
        self.routes = [(route, self._steps_used(route)) for route in ({}, *routes)]

    def fitting(self, evidence: Evidence) -> list[Mistake]:
        """The mistakes that reproduce the answers, with the one nearest to this task first."""
        fits = (mistake for mistake, changes in self.mistakes if evidence.reproduced_by(changes))
        return list(dict.fromkeys(fits))

    def _lateness(self, suspect: Suspect) -> int:
        return max(map(list(STEPS).index, self.steps & suspect.changes.keys()))

    def _steps_used(self, changes: Changes) -> set[str]:
        sheet = self._example.worksheet(changes)
        getattr(sheet, self._task.name)
        return sheet.used


def _other_conventions(task: Task, declared: Conventions) -> Iterator[Suspect]:
    def suspect(rival: Conventions) -> Suspect:
        says = conventions.contrast(rival, declared)
        return Suspect(Mistake(OTHER_CONVENTION.id, "", says), {"rules": lambda w: rival})

    return map(suspect, conventions.rivals(task, declared))


class Diagnostician:
    """Sees one student's wrong tasks in order, and remembers what has been charged."""

    def __init__(self) -> None:
        self._sources: list[Source] = []
        self._charged: dict[str, str] = {}
        """What was said of a mistake → the task that paid for it."""

    def diagnose(self, evidence: Evidence, suspects: Suspects, own: OwnAnswers) -> Diagnosis:
        task = evidence.cases[0].task.name
        diagnosis = self._explain(evidence, suspects)
        if (mistake := diagnosis.mistake) and not diagnosis.carried:
            if mistake.says in self._charged:
                origins = (*diagnosis.carried_from, self._charged[mistake.says])
                diagnosis = Diagnosis(mistake, tuple(dict.fromkeys(origins)), carried=True)
            else:
                self._charged[mistake.says] = task
                self._sources += [Source((task,), way, mistake) for way in mistake.ways]
        if informative(evidence.values):
            origins = diagnosis.carried_from if diagnosis.carried else (task,)
            self._sources.append(Source(origins, {task: own}))
        return diagnosis

    def _explain(self, evidence: Evidence, suspects: Suspects) -> Diagnosis:
        inherited = list(self._inherited(suspects)) if informative(evidence.values) else []
        for source in inherited:
            if evidence.reproduced_by(source.changes):
                return Diagnosis(source.mistake, source.charged_at, carried=True)
        if fitting := suspects.fitting(evidence):
            return Diagnosis(fitting[0], alike=tuple(fitting[1:]))
        if evidence.is_rounded():
            return Diagnosis(ROUNDED)
        for source in inherited:
            for mistake, changes in suspects.mistakes:
                apart = source.changes.keys().isdisjoint(changes)
                if apart and evidence.reproduced_by({**source.changes, **changes}):
                    return Diagnosis(mistake, source.charged_at)
        return Diagnosis()

    def _inherited(self, suspects: Suspects) -> Iterator[Source]:
        """Each source that can reach the task, then pairs of them, then all, by every route."""
        for route, steps in suspects.routes:
            reaching = [source for source in self._sources if steps & source.changes.keys()]
            for group in _groups(reaching):
                changes = {name: way for source in group for name, way in source.changes.items()}
                origins = dict.fromkeys(task for source in group for task in source.charged_at)
                mistake = group[0].mistake if len(group) == 1 else None
                yield Source(tuple(origins), {**route, **changes}, mistake)


def _groups(sources: list[Source]) -> Iterator[Sequence[Source]]:
    yield from ([source] for source in sorted(sources, key=lambda source: source.mistake is None))
    for first, second in combinations(sources, 2):
        if first.charged_at != second.charged_at:
            yield first, second
    if len(sources) > 2:
        yield sources
