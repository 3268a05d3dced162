"""`hatlab grade` for everything but a lone script: assignments, notebooks, R and whole classes."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from grading.course.assignment import Assignment
from grading.course.checkpoint import Checkpoint
from grading.course.classroom import grade_everyone, with_roster
from grading.course.downloads import Download, Handin, opened
from grading.course.errors import CourseError
from grading.course.gradebooks import Sheet, read_sheet
from grading.course.marker import Marker
from grading.course.uploads import read_files
from grading.records import Note
from hatlab.errors import InputError
from hatlab.graded_class import GradedClass
from hatlab.marked import Marked
from hatlab.output import require_writable
from hatlab.result import Result


def grade_course(
    paths: Sequence[Path],
    *,
    assignment: Path | None = None,
    seed: int | None = None,
    unsafe: bool = False,
    roster: Path | None = None,
    workers: int | None = None,
    as_class: bool | None = None,
    out: Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Result:
    """One submission's feedback, or a graded class. A class can resume from `out`."""
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers must be 1 or more, but it is {workers}.")
    terms = _read_assignment(assignment, seed)
    sheet = _read_roster(roster, terms) if roster else None
    command = _command(paths, assignment=assignment, seed=seed, roster=roster)
    command += {True: " --class", False: " --single", None: ""}[as_class]
    with opened(paths, terms.wanted, as_class=True if sheet else as_class, out=out) as download:
        if not download.is_class:
            return _grade_one(download, terms, command, unsafe)
        handins = _identified(download, sheet, roster) if sheet else download.handins
        if out:
            require_writable(out, GradedClass.SHARED_FILES)
        checkpoint = Checkpoint(out, terms)
        graded = grade_everyone(
            handins, terms, checkpoint, workers=workers, consent=unsafe, progress=progress
        )
    return GradedClass(
        graded=with_roster(graded, sheet.students) if sheet else graded,
        assignment=terms,
        system=download.system,
        sheet=sheet,
        ignored=download.ignored,
        invocation=command,
        checkpoint=checkpoint,
    )


def _read_assignment(path: Path | None, seed: int | None) -> Assignment:
    assignment = Assignment()
    if path:
        from hatlab.assignment.file import AssignmentFile

        assignment = AssignmentFile.read(path).assignment()
    if seed is not None and seed < 0:
        raise InputError(f"The seed must be 0 or more, but it is {seed}.")
    return assignment if seed is None else assignment.with_seed(seed)


def _read_roster(path: Path, assignment: Assignment) -> Sheet:
    from hatlab.tables import read_rows

    sheet = read_sheet(read_rows(path), str(path))
    sheet.filled([], assignment.title, 1)  # If it cannot be filled in, say so before grading.
    return sheet


def _identified(download: Download, sheet: Sheet, path: Path | None) -> list[Handin]:
    found = [sheet.identify(handin.student) for handin in download.handins]
    claims = Counter(student.id for student in found)
    # Where two submissions claim one row, only an id from the system itself counts.
    handins = [
        replace(handin, student=student)
        if student.id is None or claims[student.id] == 1
        else handin
        for handin, student in zip(download.handins, found, strict=True)
    ]
    listed = {student.id for student in sheet.students}
    if download.system not in ("folder", sheet.system) or not listed & set(claims):
        raise InputError(
            f"Nobody in {path} is among these submissions. Download the sheet from the same course "
            "and assignment, or name each student's file or folder by their id, login or full name."
        )
    return handins


def _grade_one(download: Download, assignment: Assignment, command: str, unsafe: bool) -> Result:
    (handin,) = download.handins
    files = read_files(handin.uploads)
    with Marker(assignment, consent=unsafe) as marker:
        graded = marker.mark(handin.student, files)
    if reason := graded.result.ungraded:
        raise CourseError(f"Cannot grade {handin.student.name}. {reason}")
    result = replace(graded.result, notes=(*map(_withheld, download.ignored), *graded.result.notes))
    return Marked(result.shown(assignment.settings.feedback), command, assignment.shown_seed)


def _withheld(name: str) -> Note:
    return Note(
        f"{name} was not loaded: it answers a task, so it may be someone else's submission. If it "
        "belongs to this one, grade their folder, with --single."
    )


def _command(paths: Sequence[Path], **options: object) -> str:
    words = ["hatlab", "grade", *map(str, paths)]
    for name, value in options.items():
        words += [] if value is None else [f"--{name}", str(value)]
    return shlex.join(words)
