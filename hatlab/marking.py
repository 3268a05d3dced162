"""`hatlab.grade`, and a student's file as an implementation for `hatlab.verify`."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from grading.contract import TASKS
from grading.errors import GradingError
from grading.records import Note
from grading.sandbox import Sandbox
from grading.settings import Settings
from grading.submission import Cell, Submission, imported_names
from hatlab.errors import InputError
from hatlab.files import MEGABYTE, read_bytes, read_text
from hatlab.marked import Marked
from hatlab.result import Result

if TYPE_CHECKING:
    from claims.implementation import Implementation

FilePath = str | os.PathLike[str]
LARGEST_SOURCE = 2 * MEGABYTE
_DEFINES_A_TASK = re.compile(rf"^def\s+({'|'.join(TASKS)})\b".encode(), re.MULTILINE)


def grade(
    *paths: FilePath,
    assignment: FilePath | None = None,
    seed: int | None = None,
    unsafe: bool = False,
    roster: FilePath | None = None,
    workers: int | None = None,
    as_class: bool | None = None,
    out: FilePath | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Result:
    """Grade one submission, or a class given as a folder, a download or several files.

    Without an `assignment`, each function of the contract that the code defines is worth a point.
    `unsafe` consents to running the code on a machine that cannot isolate it. A class can fill in
    a `roster`, and resumes from the folder `out`.
    """
    if not paths:
        raise InputError("Name a submission to grade, or a folder of them.")
    files = [Path(path) for path in paths]
    lone_script = len(files) == 1 and files[0].suffix.lower() == ".py" and not files[0].is_dir()
    script_alone = lone_script and not (assignment or roster or as_class)
    if script_alone and (marked := _grade_script(files[0], seed, unsafe)):
        return marked
    from hatlab.classes import grade_course

    return grade_course(
        files,
        assignment=Path(assignment) if assignment else None,
        seed=seed,
        unsafe=unsafe,
        roster=Path(roster) if roster else None,
        workers=workers,
        as_class=as_class,
        out=Path(out) if out else None,
        progress=progress,
    )


@contextmanager
def implementation(path: FilePath, *, unsafe: bool = False) -> Iterator["Implementation"]:
    """The functions in a Python file, run under the same isolation and limits as in grading."""
    from grading.implementation import StudentImplementation
    from grading.python import Python
    from grading.session import Session

    if Path(path).suffix.lower() != ".py":
        raise InputError(f"{path} is not a Python script. Give a .py file.")
    submission, settings = read_submission(Path(path))[0], Settings()
    try:
        with (
            closing(Sandbox(settings.limits, settings.banned, consent=unsafe)) as sandbox,
            Session(submission, Python(), sandbox, settings) as session,
        ):
            theirs = StudentImplementation(session)
            if not any(map(theirs.offers, TASKS)):
                raise InputError(f"{path} defines none of these functions: {', '.join(TASKS)}.")
            yield theirs
    except GradingError as error:
        raise InputError(str(error)) from None


def read_submission(path: Path) -> tuple[Submission, tuple[Note, ...]]:
    """A script, with the helper modules that it imports from its own folder.

    The folder may hold a whole class, so a neighbour that answers a task is left where it is.
    """
    source = read_text(path, limit=LARGEST_SOURCE)
    helpers: dict[str, bytes] = {}
    notes, pending, seen = [], sorted(imported_names(source)), {path.stem}
    while pending:
        neighbour = path.with_name(f"{pending.pop()}.py")
        if neighbour.stem in seen or neighbour.is_symlink() or not neighbour.is_file():
            continue
        seen.add(neighbour.stem)
        content = read_bytes(neighbour, limit=LARGEST_SOURCE)
        if task := _DEFINES_A_TASK.search(content):
            notes.append(_withheld(neighbour.name, task[1].decode()))
        else:
            helpers[neighbour.name] = content
            pending += sorted(imported_names(content.decode(errors="replace")))
    return Submission(path.name, (Cell(path.name, source),), helpers), tuple(notes)


def _withheld(name: str, task: str) -> Note:
    return Note(
        f"{name} was not loaded: it defines {task}, so it may be someone else's submission. If it "
        "belongs to this one, grade their folder, with --single."
    )


def _grade_script(path: Path, seed: int | None, unsafe: bool) -> Marked | None:
    """None if it defines no task, when it may need an assignment's mapping."""
    from grading.grader import Grader

    submission, notes = read_submission(path)
    settings = Settings() if seed is None else Settings(seed=seed)
    with Grader(settings, consent=unsafe) as grader:
        result = grader.grade(submission)
    if not result.tasks:
        return None
    command = shlex.join(["hatlab", "grade", str(path), "--seed", str(settings.seed)])
    return Marked(replace(result, notes=(*notes, *result.notes)), command, settings.seed)
