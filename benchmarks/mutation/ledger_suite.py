"""The ledger's properties, simulations and examples, as a suite for mutants.

A survivor would cost a whole run of the ledger. So some of the calls that each piece of evidence
makes are recorded, and a mutant answers those first. Only if an answer moves is the evidence run,
exactly as `hatlab verify` runs it, and only its failure is a kill. The shortcut can therefore miss
a kill, but cannot invent one.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar
from unittest.mock import patch

import hypothesis
import numpy as np

from benchmarks.mutation.suites import Checks, Survey
from benchmarks.mutation.targets import Lines, digest
from benchmarks.mutation.tracing import lines_run
from claims import implementation
from claims.calls import Call
from claims.claim import Evidence, Proof, Study
from claims.evidence import evaluation, properties
from claims.evidence.tolerance import allowance
from claims.implementation import REFERENCE, Array
from claims.ledger import CLAIMS
from claims.runner import Runner, stream
from derivations.typeset import text

T = TypeVar("T")
CALLS_TRACED, CALLS_KEPT = 25, 2  # Of each function; of those, for each path through the code.
REPLICATES_KEPT = 64
UNSEEN_BY_SIMULATION = 1e-6


@dataclass(frozen=True)
class Recording:
    position: int
    """Of the call, among those in the evidence's statements."""
    arguments: Sequence[Any]
    lines: Lines
    answer: Array
    leeway: Array


@dataclass(frozen=True)
class Piece:
    evidence: Evidence
    key: str

    @property
    def version(self) -> str:
        setting = str(getattr(self.evidence, "scene", ""))
        return digest(self.key, setting, *map(text, self.evidence.states))

    def survey(self) -> Survey | None:
        asked: dict[int, list[Sequence[Any]]] = defaultdict(list)
        positions = {call.function: at for at, call in enumerate(self._calls)}
        answer = evaluation.answer

        def listen(call: Call, arguments: Sequence[Any], *others: Any) -> Array:
            asked[positions[call.function]].append(list(map(_few_replicates, arguments)))
            return answer(call, arguments, *others)

        start = time.process_time()
        with patch.object(evaluation, "answer", listen):
            if not self._holds():
                return None
        seconds = time.process_time() - start
        kept = tuple(each for at in asked for each in self._recordings(at, asked[at]))
        return Survey(frozenset().union(*(each.lines for each in kept)), seconds, kept)

    def passes(self, survey: Survey, changed: Lines | None) -> bool:
        reached = (each for each in survey.calls if changed is None or changed & each.lines)
        return all(map(self._answers_alike, reached)) or self._holds()

    def _holds(self) -> bool:
        return Runner(workers=1).test(self.evidence, self.key).holds

    @cached_property
    def _calls(self) -> list[Call]:
        roots = [*self.evidence.states, *self.evidence.outputs.values()]
        return [node for root in roots for node in root.nodes if isinstance(node, Call)]

    def _answer(self, position: int, arguments: Sequence[Any]) -> Array:
        implementation._design.cache_clear()  # A factored design would skip the solver's lines.
        return evaluation.answer(self._calls[position], arguments, REFERENCE)

    def _recordings(self, position: int, asked: Sequence[Sequence[Any]]) -> Iterator[Recording]:
        by_path: dict[Lines, list[Recording]] = defaultdict(list)
        for arguments in _spread(asked, CALLS_TRACED):
            with lines_run() as run:
                answer = self._answer(position, arguments)
            leeway = self._leeway(self._calls[position], arguments, answer)
            lines = frozenset(run)
            by_path[lines].append(Recording(position, arguments, lines, answer, leeway))
        return (each for alike in by_path.values() for each in _spread(alike, CALLS_KEPT))

    def _leeway(self, call: Call, arguments: Sequence[Any], answer: Array) -> Array:
        """How far an answer may move and certainly not matter."""
        if isinstance(self.evidence, Study):
            return UNSEEN_BY_SIMULATION * (np.abs(answer) + np.abs(answer).mean())
        columns = answer.reshape(len(answer) if answer.ndim else 1, -1)
        return allowance(call, arguments, columns, strict=True).reshape(answer.shape) / 2

    def _answers_alike(self, recording: Recording) -> bool:
        try:
            answer = self._answer(recording.position, recording.arguments)
            return bool((np.abs(answer - recording.answer) <= recording.leeway).all())
        except Exception:
            return False


def _few_replicates(argument: Any) -> Any:
    """Only a block of replicates is wider than it is long."""
    if np.ndim(argument) == 2 and argument.shape[1] > max(len(argument), REPLICATES_KEPT):
        return argument[:, :REPLICATES_KEPT].copy()
    return argument


def _spread(items: Sequence[T], count: int) -> Sequence[T]:
    """At most `count`, evenly spaced, from the last: Hypothesis starts with the simplest."""
    return items[:: -int(np.ceil(len(items) / count))]


def with_checks(action: Callable[[Checks], None]) -> None:
    pieces = (
        Piece(evidence, stream(claim, evidence))
        for claim in CLAIMS.values()
        for evidence in claim.evidence
        if not isinstance(evidence, Proof)
    )
    unshrunk = hypothesis.settings(properties._SETTINGS, phases=[hypothesis.Phase.generate])
    with patch.object(properties, "_SETTINGS", unshrunk):
        action({piece.key: piece for piece in pieces})
