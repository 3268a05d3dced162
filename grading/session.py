"""Talk to the worker that holds one submission, and start it again whenever it dies.

The protocol is plain data, so a worker can be written in any language. Requests are encoded as
the language likes. Each reply is one line of JSON, and restarts the clock.

    {"op": "load", "cells": [{"label", "source"}], "tasks", "skip", "banned", "seconds", "options"}
        → {"ready": true}
        → {"statement": number, "place": PLACE} before each top-level statement; one that hangs or
          crashes is listed in "skip" next time
        → {"done": true, "notes": [PROBLEM], "unavailable": {task: PROBLEM}}
    {"op": "call", "task": name, "cases": [{parameter: argument}]}
        → {"value": ARRAY} for each case, up to the first {"problem": PROBLEM}
        → {"done": true}, with "restart": true if it is no longer fit to go on

PROBLEM is {"status", "message", "place"}, PLACE is {"file", "line"}, and ARRAY is as in
`grading.worker.wire`.
"""

import re
import signal
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

from grading.contract import TASKS
from grading.errors import GradingError
from grading.exchange import Exchange
from grading.process import Process
from grading.records import Note, Place, Status
from grading.sandbox import Sandbox
from grading.settings import Limits, Settings
from grading.submission import Submission
from grading.visibility import OUR_PACKAGES
from grading.worker.wire import Array, unpack

Arguments = Mapping[str, Any]

MOST_NOTES = 10
MOST_SKIPPED = 10
LONGEST_TEXT = 2000
# The share of the time limit for a call found inside a function that has timed out before.
SECOND_OFFENCE = 0.2
_FRAME = re.compile(r'File "(.+)", line (\d+) in (.+)')
_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class Language(Protocol):
    @property
    def first_index(self) -> int:
        """How column numbers are shown to the student. Requests always count from 0."""

    @property
    def options(self) -> Mapping[str, Any]: ...

    def start(self, submission: Submission, folder: Path, sandbox: Sandbox) -> Process: ...

    def encode(self, request: dict[str, Any]) -> bytes: ...


@dataclass(frozen=True)
class Problem:
    status: Status
    message: str
    place: Place | None = None
    function: str | None = None
    """The student's function that was running when the worker was stopped."""


class Batch:
    """Calls of one task. The request is encoded once a language, however often it is sent."""

    def __init__(self, task: str, cases: Sequence[Arguments]) -> None:
        self.task, self.cases = task, cases
        self._requests: dict[type, bytes] = {}

    def request(self, language: Language) -> bytes:
        if type(language) not in self._requests:
            request = {"op": "call", "task": self.task, "cases": list(self.cases)}
            self._requests[type(language)] = language.encode(request)
        return self._requests[type(language)]


class Answers(NamedTuple):
    values: list[Array]
    problem: Problem | None
    """What happened on the case after the last value."""


_GARBLED = Problem("error", "Your code interfered with the channel that returns its results.")


class Session:
    def __init__(
        self, submission: Submission, language: Language, sandbox: Sandbox, settings: Settings
    ) -> None:
        self.submission, self.language = submission, language
        self.tasks = list(settings.points or TASKS)
        self.unavailable: dict[str, Problem] = {}
        self._sandbox, self._settings = sandbox, settings
        self._skipped: dict[int, Problem] = {}
        self._load_problems: list[Problem] = []
        self._stuck: dict[str, Problem] = {}
        self._process: Process | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def __enter__(self) -> Self:
        try:
            self._load()
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    @property
    def notes(self) -> tuple[Note, ...]:
        problems = [*self._skipped.values(), *self._load_problems][:MOST_NOTES]
        return tuple(Note(problem.message, problem.place) for problem in problems)

    def call(self, task: str, cases: Sequence[Arguments]) -> Answers:
        return self.answer(Batch(task, cases))

    def answer(self, batch: Batch) -> Answers:
        limits = self._settings.limits
        if self._stuck:
            # Many tasks may share one endless loop, and need not each wait out the whole limit.
            answers = self._answer(batch, replace(limits, seconds=limits.seconds * SECOND_OFFENCE))
            if answers.problem is None or answers.problem.status != "timeout":
                return answers
            if answers.problem.function in self._stuck:
                return Answers(answers.values, self._stuck[answers.problem.function])
        answers = self._answer(batch, limits)
        if (problem := answers.problem) and problem.status == "timeout" and problem.function:
            self._stuck[problem.function] = problem
        return answers

    def _answer(self, batch: Batch, limits: Limits) -> Answers:
        if self._process is None and batch.task not in self.unavailable:
            self._load()
        if batch.task in self.unavailable:
            return Answers([], self.unavailable[batch.task])
        assert self._process is not None
        exchange = Exchange(self._process, batch.request(self.language), limits, first=False)
        values: list[Array] = []
        try:
            values += (unpack(reply["value"]) for reply in exchange.replies if "value" in reply)
            problem = self._outcome(exchange, complete=len(values) == len(batch.cases))
        except _MALFORMED:
            problem = _GARBLED
        if problem is None:
            return Answers(values, None)
        if problem is _GARBLED or (exchange.done and exchange.replies[-1].get("restart")):
            self._stop()
        return Answers(values[: len(batch.cases) - 1], problem)

    def _outcome(self, exchange: Exchange, *, complete: bool) -> Problem | None:
        if not exchange.done:
            return self._cause_of_death(exchange)
        return None if complete else self._problem(exchange.replies[-2]["problem"])

    def _load(self) -> None:
        while True:
            request = self.language.encode(self._load_request())
            exchange = Exchange(self._start(), request, self._settings.limits, first=True)
            if not exchange.replies:
                raise GradingError(
                    f"The interpreter for {self.submission.name} did not start (exit status "
                    f"{self._stop()}). This is a fault of the grading machine."
                )
            try:
                if self._settle(exchange):
                    return
            except _MALFORMED:
                self.unavailable = dict.fromkeys(TASKS, _GARBLED)
                return

    def _settle(self, exchange: Exchange) -> bool:
        """Take in the outcome of a load. False asks for another, skipping one more statement."""
        last = exchange.replies[-1]
        if exchange.done:
            self._load_problems = [self._problem(note) for note in last["notes"][:MOST_NOTES]]
            unavailable = dict(last["unavailable"])
            self.unavailable = {task: self._problem(why) for task, why in unavailable.items()}
            return True
        problem = self._cause_of_death(exchange)
        number = last.get("statement")
        if number is None or number in self._skipped or len(self._skipped) == MOST_SKIPPED:
            self.unavailable = dict.fromkeys(TASKS, problem)
            return True
        self._skipped[number] = replace(problem, place=self._place(last.get("place")))
        return False

    def _load_request(self) -> dict[str, Any]:
        return {
            "op": "load",
            "cells": [asdict(cell) for cell in self.submission.cells],
            "tasks": self.tasks,
            "skip": list(self._skipped),
            "banned": [*OUR_PACKAGES, *self._settings.banned],
            "seconds": self._settings.limits.seconds,
            "options": dict(self.language.options),
        }

    def _start(self) -> Process:
        self._scratch = tempfile.TemporaryDirectory(prefix="hatlab-", ignore_cleanup_errors=True)
        folder = Path(self._scratch.name).resolve()
        self.submission.copy_files(folder)
        self._process = self.language.start(self.submission, folder, self._sandbox)
        return self._process

    def _stop(self) -> int:
        process, scratch = self._process, self._scratch
        self._process = self._scratch = None
        try:
            if process is None:
                return 0
            process.kill()
            return process.close()
        finally:
            if scratch:
                with suppress(RecursionError):  # Folders can be nested too deeply to remove.
                    scratch.cleanup()

    def _cause_of_death(self, exchange: Exchange) -> Problem:
        status = self._stop()
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        kind, message = exchange.breach or ("error", f"Your code ended the interpreter ({how}).")
        labels = {ascii(label)[1:-1]: label for label in self.submission.sources}
        text = b"".join(exchange.last_words[:200]).decode(errors="replace")
        for file, line, function in _FRAME.findall(text[: 20 * LONGEST_TEXT]):
            if file in labels:
                place = self._place({"file": labels[file], "line": line})
                return Problem(kind, message, place, f"{file}:{function}")
        return Problem(kind, message)

    def _problem(self, reply: Mapping[str, Any]) -> Problem:
        status = reply["status"]
        if status not in ("error", "missing", "disallowed", "timeout"):
            raise ValueError(status)
        return Problem(status, _printable(reply["message"]), self._place(reply.get("place")))

    def _place(self, reply: Mapping[str, Any] | None) -> Place | None:
        if not reply:
            return None
        file, line = reply["file"], int(reply["line"])
        lines = self.submission.sources.get(file, "").split("\n")
        code = reply.get("code") or "".join(lines[line - 1 : line])
        return Place(_printable(file), line, _printable(code.strip()))


def _printable(text: str) -> str:
    """Without the control characters by which a message could take over a terminal."""
    return "".join(
        char if char.isprintable() or char == "\n" else " " for char in text[:LONGEST_TEXT]
    )
