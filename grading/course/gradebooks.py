"""Grades as the CSV files that Canvas and Moodle import, safe to open in a spreadsheet.

A student without a score gets no grade, never a zero: that is for the instructor to decide.
"""

import csv
import html
import io
import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from grading.course.errors import CourseError
from grading.course.records import Graded, Student, System

Row = list[str]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"\d+([., ]\d{3})*[.,]\d+|\d+")
_PARTICIPANT = re.compile(r"\D+(\d+)")
_COMMENT_MARK = "<p>Graded by hatlab:"


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    """With the byte-order mark by which Excel knows UTF-8. Both systems accept it."""
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return "\ufeff" + text.getvalue()


def _inert(cell: str) -> str:
    harmless = cell == "-" or _NUMBER.fullmatch(cell.removeprefix("-"))  # "-" is Moodle's "never".
    return f"'{cell}" if _FORMULA.match(cell) and not harmless else cell


def points(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def plain_rows(graded: Sequence[Graded], tasks: Sequence[str]) -> list[Row]:
    """A row for each student, with the points of each task."""
    rows = [["name", "id", "late", "score", "max_score", *tasks, "mistakes", "not graded because"]]
    for each in graded:
        student, result = each.student, each.result
        earned = {task.task: task.score for task in result.tasks}
        mistakes = dict.fromkeys(task.mistake for task in result.tasks if task.mistake)
        totals = [result.score, None if result.ungraded else result.max_score]
        figures = map(points, [*totals, *map(earned.get, tasks)])
        who = [student.name, student.id or "", "late" * student.late]
        rows.append([*who, *figures, " ".join(mistakes), result.ungraded or ""])
    return rows


@dataclass(frozen=True)
class Sheet(ABC):
    """A system's own sheet, with a row for each student, into which grades are to be written."""

    system: ClassVar[System]
    header: Row
    rows: list[Row]

    @abstractmethod
    def student(self, row: Row) -> Student | None:
        """None for a row of another kind."""

    @abstractmethod
    def filled(self, graded: Sequence[Graded], title: str, max_score: float) -> list[Row]:
        """The file to import. Scores are scaled to the maximum that the sheet gives."""

    @abstractmethod
    def advice(self, title: str, *, given: bool) -> str:
        """How to upload the file. `given` says that the sheet came from the system itself."""

    @property
    def students(self) -> list[Student]:
        return [student for row in self.rows if (student := self.student(row))]

    def identify(self, student: Student) -> Student:
        """A student known only by a folder's name gets the id of the one row that has that name."""
        ids = self._ids_by_name.get(_fold(student.name), set())
        return replace(student, id=min(ids)) if student.id is None and len(ids) == 1 else student

    @cached_property
    def _ids_by_name(self) -> dict[str, set[str]]:
        """Names, ids, logins, and email addresses with or without their domain."""
        ids = defaultdict(set)
        for row in self.rows:
            if (student := self.student(row)) and student.id:
                for cell in _folded([student.id, *row[:4]]):
                    ids[cell].add(student.id)
                    ids[cell.partition("@")[0]].add(student.id)
        return ids

    def _paired(self, graded: Sequence[Graded]) -> list[tuple[Row, Graded | None]]:
        scored = {each.student.id: each for each in graded if each.result.score is not None}
        students = ((row, self.student(row)) for row in self.rows)
        return [(list(row), scored.get(student.id)) for row, student in students if student]


class CanvasSheet(Sheet):
    """Only this assignment's column is written, so that no other grade can be put back in time."""

    system = "canvas"

    @classmethod
    def listing(cls, students: Iterable[Student]) -> "CanvasSheet":
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        return cls(header, [[each.name, each.id, "", "", ""] for each in students if each.id])

    def student(self, row: Row) -> Student | None:
        column = _folded(self.header).index("id")
        match = re.fullmatch(r"(\d+)(\.0+)?", row[column])
        return Student(", ".join(row[:column]), match[1]) if match else None

    def filled(self, graded: Sequence[Graded], title: str, max_score: float) -> list[Row]:
        width = _folded(self.header).index("section") + 1
        column = self._column_of(title)
        maximum = self._points_possible(column) if column else max_score
        rows = [
            [*self.header[:width], self.header[column] if column else title],
            ["Points Possible", *[""] * (width - 1), points(maximum)],
        ]
        for row, each in self._paired(graded):
            kept = row[column] if column else ""
            rows.append([*row[:width], _scaled(each, maximum / max_score) if each else kept])
        return rows

    def advice(self, title: str, *, given: bool) -> str:
        advice = "Upload canvas.csv under Grades, Import."
        if self._column_of(title):
            return advice
        remedy = "make Canvas's title the assignment's" if given else "give --roster"
        return (
            f'{advice} Its column is "{title}", which Canvas may ask you to match. Its scores are '
            f"unscaled: to scale them to Canvas's points, {remedy}."
        )

    def _points_possible(self, column: int) -> float:
        rows = (row for row in self.rows if _fold(row[0]) == "points possible")
        if maximum := next((_value(row[column]) for row in rows), 0.0):
            return maximum
        raise CourseError(
            f'The gradebook gives no Points Possible for "{self.header[column]}". Give that '
            "assignment some points in Canvas, and export the gradebook again."
        )

    def _column_of(self, title: str) -> int | None:
        """Canvas heads an assignment's column "Title (id)". An unknown heading makes a new one."""
        heading = re.compile(rf"{re.escape(_fold(title))}( ?\(\d+\))?")
        columns = [i for i, name in enumerate(_folded(self.header)) if heading.fullmatch(name)]
        if len(columns) > 1:
            names = " and ".join(f'"{self.header[i]}"' for i in columns)
            raise CourseError(
                f"The gradebook has columns {names}. Use one as the assignment's title."
            )
        return columns[0] if columns else None


class MoodleSheet(Sheet):
    """The headings are in the instructor's language, so columns are known by their places."""

    system = "moodle"

    @classmethod
    def listing(cls, students: Iterable[Student], max_score: float) -> "MoodleSheet":
        header = ["Identifier", "Full name", "Grade", "Maximum Grade", "Grade can be changed"]
        rest = ["", points(max_score), "Yes", "-", ""]
        rows = [[f"Participant {each.id}", each.name, *rest] for each in students if each.id]
        return cls([*header, "Last modified (grade)", "Feedback comments"], rows)

    def student(self, row: Row) -> Student | None:
        """Known by the identifier, as the column of names is absent under anonymous marking."""
        match = _PARTICIPANT.fullmatch(row[0])
        return Student(row[1] if self._has_names else row[0], match[1]) if match else None

    def identify(self, student: Student) -> Student:
        """A group's folder bears the group's id, which may also be some participant's."""
        listed = self._names.get(student.id)
        if listed and not _words(listed) & _words(student.name):
            return replace(student, id=None)
        return super().identify(student)

    @cached_property
    def _names(self) -> dict[str | None, str]:
        return {student.id: student.name for student in self.students}

    def filled(self, graded: Sequence[Graded], title: str, max_score: float) -> list[Row]:
        column, pairs = self._maximum_column, self._paired(graded)
        for row, each in pairs:
            if each:
                grade = _scaled(each, _value(row[column]) / max_score)
                row[column - 1] = grade.replace(".", ",") if "," in row[column] else grade
                if self._has_comments:
                    row[-1] = row[-1].partition(_COMMENT_MARK)[0] + _comment(each)
        return [self.header, *(row for row, _ in pairs)]

    def advice(self, title: str, *, given: bool) -> str:
        advice = "Upload moodle.csv with the assignment's Upload grading worksheet."
        if given:
            return advice
        return (
            f"{advice} Its headings are in English and its grades are unscaled. If your Moodle "
            "differs, download its grading worksheet and grade again with --roster."
        )

    @cached_property
    def _maximum_column(self) -> int:
        """The last column with one number throughout and a word (yes or no) after it."""
        rows = [row for row in self.rows if _PARTICIPANT.fullmatch(row[0])]
        for column in range(len(self.header) - 3, 1, -1):
            values = {_value(row[column]) for row in rows}
            if len(values) == 1 and all(values) and all(row[column + 1].isalpha() for row in rows):
                return column
        raise CourseError(
            "The Moodle worksheet has no column with the maximum grade. Set the assignment to be "
            "graded in points, not on a scale, and download the worksheet again."
        )

    @cached_property
    def _has_names(self) -> bool:
        return len({row[1] for row in self.rows}) > len(self.rows) / 2

    @property
    def _has_comments(self) -> bool:
        """They come last, after "Last modified (grade)", if the assignment allows them."""
        return not self.header[-1].endswith((")", "）")) and self.header[-2].endswith((")", "）"))


def read_sheet(rows: Sequence[Row], name: str) -> Sheet:
    """A Canvas gradebook or a Moodle grading worksheet. Rows above the header are dropped."""
    width = max(map(len, rows), default=0)
    rows = [[*row, *[""] * (width - len(row))] for row in rows if any(row)]
    for i, row in enumerate(rows):
        if "id" in _folded(row[:3]) and "section" in _folded(row):
            return _checked(CanvasSheet(row, list(rows[i + 1 :])), name)
        if (
            i + 1 < len(rows)
            and width > 4
            and all(row[:4])
            and _PARTICIPANT.fullmatch(rows[i + 1][0])
        ):
            width = max(column for column, heading in enumerate(row) if heading) + 1
            return _checked(
                MoodleSheet(row[:width], [each[:width] for each in rows[i + 1 :]]), name
            )
    raise CourseError(
        f"{name} is neither a Canvas gradebook (Grades, Export) nor a Moodle grading worksheet "
        "(Download grading worksheet). Give the file as it was downloaded."
    )


def _checked(sheet: Sheet, name: str) -> Sheet:
    counts = Counter(student.id for student in sheet.students)
    if repeated := [id for id, count in counts.items() if count > 1]:
        raise CourseError(
            f"{name} lists the id {repeated[0]} more than once. Keep one of its rows."
        )
    return sheet


def _folded(row: Row) -> Row:
    return list(map(_fold, row))


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", _fold(name)))


def _value(cell: str) -> float:
    """0 for anything but a number. Both systems write decimals, so the last mark is the point."""
    if not _NUMBER.fullmatch(cell := _fold(cell)):
        return 0.0
    return float(re.sub(r"[., ](?=.*[.,])", "", cell).replace(",", "."))


def _scaled(graded: Graded, factor: float) -> str:
    return points((graded.result.score or 0) * factor)


def _comment(graded: Graded) -> str:
    """Moodle takes comments as HTML."""
    result = graded.result
    lines = [f"{t.task}: {t.status}. {t.message}" for t in result.tasks if t.status != "passed"]
    total = f"{_COMMENT_MARK} {points(result.score)} of {points(result.max_score)} points.</p>"
    return total + "".join(f"<p>{html.escape(line.strip())}</p>" for line in lines)
