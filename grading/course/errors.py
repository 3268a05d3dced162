"""The two ways in which a course's files can be unusable."""

from collections.abc import Sequence

from grading.errors import GradingError

NAMES_SHOWN = 10


class CourseError(GradingError):
    """The instructor's input cannot be used. The message names the file and the remedy."""


class Unreadable(CourseError):
    """One student's files cannot be graded. The rest of the class is not held up."""


def some(names: Sequence[object]) -> str:
    """The first few, for a message."""
    more = len(names) - NAMES_SHOWN
    return ", ".join(map(str, names[:NAMES_SHOWN])) + (f" and {more} more" if more > 0 else "")
