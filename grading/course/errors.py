"""The two ways in which a course's files can be unusable."""

from grading.errors import GradingError


class CourseError(GradingError):
    """The instructor's input cannot be used. The message names the file and the remedy."""


class Unreadable(CourseError):
    """One student's files cannot be graded. The rest of the class is not held up."""
