"""Answer the grader's requests: load the submission, then call its functions."""

import faulthandler
import importlib
import io
import json
import os
import random
import signal
import sys
import warnings
from collections.abc import Callable
from itertools import count
from typing import Any, BinaryIO

import numpy as np

from grading.worker import wire
from grading.worker.bans import ban
from grading.worker.loading import Problem, Program


def main() -> None:
    """Entry point where there is no fork server. The argument names the module with `bind`."""
    requests, replies = os.dup(0), os.dup(1)
    with open(os.devnull, "r+b") as nothing:
        for descriptor in (0, 1):
            os.dup2(nothing.fileno(), descriptor)
    serve(requests, replies, importlib.import_module(sys.argv[1]).bind)


def serve(requests: int, replies: int, bind: Callable[..., Callable[..., Any]]) -> None:
    # When the interpreter crashes or is told to stop, its last words give the student's line.
    faulthandler.enable(replies, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGTERM, replies, all_threads=False, chain=True)
    warnings.simplefilter("ignore")
    random.seed(0)
    np.random.seed(0)
    sys.stdout = sys.stderr = _Discard()
    sys.argv = ["submission"]
    with open(requests, "rb") as inbox, open(replies, "wb") as outbox:
        worker = _Worker(outbox, bind, json.loads(inbox.readline()))
        worker.load()
        for line in inbox:
            worker.call(json.loads(line))


class _Discard(io.TextIOWrapper):
    def __init__(self) -> None:
        super().__init__(open(os.devnull, "wb"), encoding="utf-8", errors="replace")  # noqa: SIM115


class _Worker:
    def __init__(self, outbox: BinaryIO, bind: Callable[..., Any], order: dict[str, Any]) -> None:
        self._outbox, self._bind, self._order = outbox, bind, order
        self._numbers = count()
        self._functions: dict[str, Callable[..., Any]] = {}
        self._loading = True
        ban(order["banned"])
        self._program = Program(self._may_run)

    def load(self) -> None:
        self._send(ready=True)
        cells = [(cell["label"], cell["source"]) for cell in self._order["cells"]]
        self._program.run(cells, self._program.main)
        unavailable = {task: why for task in self._order["tasks"] if (why := self._find(task))}
        self._loading = False
        self._send(done=True, notes=self._program.notes, unavailable=unavailable)

    def call(self, request: dict[str, Any]) -> None:
        function = self._functions[request["task"]]
        for case in request["cases"]:
            arguments = [wire.unpack(v) if isinstance(v, dict) else v for v in case.values()]
            try:
                self._send(value=wire.as_numbers(function(*arguments)))
            except BaseException as error:
                self._send(problem=self._describe(error))
                self._send(done=True, restart=isinstance(error, MemoryError))
                return
        self._send(done=True)

    def _find(self, task: str) -> Problem | None:
        try:
            namespace = vars(self._program.main)
            self._functions[task] = self._bind(namespace, task, self._order["options"])
        except LookupError as error:
            if task in self._program.meant_as_code and task in self._program.lost:
                return self._program.lost[task]
            return {"status": "missing", "message": str(error)}
        except BaseException as error:
            return self._program.problem(error)
        return None

    def _describe(self, error: BaseException) -> Problem:
        if isinstance(error, wire.NotNumbers):
            hint = " Is a return statement missing?" if str(error) == "None" else ""
            message = f"Your function returned {error}, where numbers were expected.{hint}"
            return {"status": "error", "message": message}
        return self._program.problem(error)

    def _may_run(self, file: str, line: int) -> bool:
        if not self._loading:
            return True
        number = next(self._numbers)
        self._send(statement=number, place={"file": file, "line": line})
        return number not in self._order["skip"]

    def _send(self, **reply: Any) -> None:
        self._outbox.write(wire.encode(reply))
        self._outbox.flush()
