"""Markers in processes of their own, each fed by a thread of ours.

They are plain subprocesses, since multiprocessing would run the caller's script again in each.
The assignment, and so the private seed, goes down a pipe and never on a command line. Pickle is
safe here: these processes are hatlab's own, and students' code runs a level further down.
"""

import pickle
import signal
import subprocess
import sys
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from queue import SimpleQueue
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from grading.course.assignment import Assignment
from grading.course.marker import Marker, ungraded
from grading.course.records import Graded, Student
from grading.course.uploads import Files
from grading.sandbox import python_command

Key = TypeVar("Key")
Job = tuple[Key, Student, Files]


def mark_all(
    jobs: Iterable[Job[Key]], assignment: Assignment, *, workers: int, consent: bool
) -> Generator[tuple[Key, Graded], None, None]:
    """The results as they come. Jobs are drawn as needed, so few students' files are in memory."""
    if workers == 1:
        with Marker(assignment, consent=consent) as marker:
            yield from ((key, marker.mark(student, files)) for key, student, files in jobs)
        return
    markers = [_RemoteMarker(assignment, consent) for _ in range(workers)]
    with ThreadPoolExecutor(workers) as threads:
        try:
            yield from _shared_out(iter(jobs), markers, threads)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for remote in markers:
                remote.retire()


def _shared_out(
    jobs: Iterator[Job[Key]], markers: list["_RemoteMarker"], threads: ThreadPoolExecutor
) -> Iterator[tuple[Key, Graded]]:
    idle: SimpleQueue[_RemoteMarker] = SimpleQueue()
    for marker in markers:
        idle.put(marker)

    def mark(key: Key, student: Student, files: Files) -> tuple[Key, Graded]:
        marker = idle.get()
        try:
            return key, marker.mark(student, files)
        finally:
            idle.put(marker)

    pending: set[Future[tuple[Key, Graded]]] = set()
    while True:
        room = 2 * len(markers) - len(pending)
        pending |= {threads.submit(mark, *job) for job in islice(jobs, room)}
        if not pending:
            return
        finished, pending = wait(pending, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in finished)


class _RemoteMarker:
    def __init__(self, assignment: Assignment, consent: bool) -> None:
        self._opening = (assignment, consent)
        self._retired = False
        self._start()

    def mark(self, student: Student, files: Files) -> Graded:
        assert self._process.stdout is not None
        try:
            self._send((student, files))
            graded: Graded = pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            if not self._retired:
                self._stop()
                self._start()
            reason = "The grading process stopped unexpectedly. Grade this submission again."
            return ungraded(student, reason, grader_failed=True)
        return graded

    def retire(self) -> None:
        self._retired = True
        self._stop()

    def _start(self) -> None:
        # In a group of its own, so that Ctrl-C reaches us alone and we stop it in good order.
        self._process = subprocess.Popen(
            python_command(__name__, "serve"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,
        )
        self._send(self._opening)

    def _send(self, message: Any) -> None:
        assert self._process.stdin is not None
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def _stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.terminate()


def serve() -> None:
    """The other end. It stops, and stops the student's code, when told to or when we are gone."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    requests = sys.stdin.buffer
    with (
        suppress(KeyboardInterrupt, EOFError, BrokenPipeError, pickle.UnpicklingError),
        open(sys.stdout.fileno(), "wb", closefd=False) as replies,
    ):
        assignment, consent = pickle.load(requests)
        with threadpool_limits(1), Marker(assignment, consent=consent) as marker:
            while True:
                pickle.dump(marker.mark(*pickle.load(requests)), replies)
                replies.flush()
