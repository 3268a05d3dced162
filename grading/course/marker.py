"""Grade one student's files against an assignment, whatever their form and language."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Self

from grading.course import python_shapes
from grading.course.assignment import Assignment, Language, Shape
from grading.course.choosing import Choice, choose
from grading.course.errors import Unreadable
from grading.course.records import Graded, Student
from grading.course.rlang import R
from grading.course.suggestions import suggestion
from grading.course.uploads import Files
from grading.errors import GradingError
from grading.grader import Grader
from grading.python import Python
from grading.records import Note, SubmissionResult


class Marker:
    def __init__(self, assignment: Assignment, *, consent: bool) -> None:
        self._assignment = assignment
        self._stack = ExitStack()
        self._grader = self._stack.enter_context(Grader(assignment.settings, consent=consent))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def mark(self, student: Student, files: Files) -> Graded:
        """Whatever goes wrong, this student gets a record, and the next one is not affected."""
        try:
            return self._marked(student, choose(student.name, files, self._assignment))
        except GradingError as error:
            return ungraded(student, str(error), grader_failed=not isinstance(error, Unreadable))
        except Exception as error:  # A fault of ours on one strange file must not stop a class.
            return ungraded(student, f"The grader failed: {error!r:.200}", grader_failed=True)

    def _marked(self, student: Student, choice: Choice) -> Graded:
        driver = self._driver(choice.language, self._assignment.shapes[choice.language])
        result = self._grader.grade(choice.submission, driver)
        advice = self._advice(choice) if _fits_nowhere(result, choice) else None
        notes = [Note(text) for text in (*choice.notes, advice) if text]
        return Graded(
            student=student,
            result=replace(result, notes=(*notes, *result.notes)),
            files=tuple(str(source.name) for source in choice.sources),
            suggestion=advice,
        )

    def _driver(self, language: Language, shape: Shape) -> Python | R:
        if language == "r":
            return R.for_shape(shape, self._assignment.settings)
        return Python(adapter=python_shapes.__name__, options=shape.options())

    def _advice(self, choice: Choice) -> str:
        def passing(shape: Shape) -> set[str]:
            driver = self._driver(choice.language, shape)
            with self._grader.session(choice.submission, driver) as session:
                marks = self._grader.marks(session, dict.fromkeys(shape.calls, 1.0))
                return {mark.task for mark in marks if mark.status == "passed"}

        return suggestion(choice.sources, self._assignment.tasks, passing)


def ungraded(student: Student, reason: str, *, grader_failed: bool = False) -> Graded:
    result = SubmissionResult(name=student.name, ungraded=reason)
    return Graded(student=student, result=result, grader_failed=grader_failed)


def _fits_nowhere(result: SubmissionResult, choice: Choice) -> bool:
    """An unfinished starter, a diagnosed mistake or an endless loop is no matter of mapping."""
    unexplained = (
        t.status in ("missing", "error", "failed") and not t.mistake for t in result.tasks
    )
    return all(unexplained) and not choice.sources[0].stubs
