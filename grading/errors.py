"""Faults of the input or of the machine. What a student's code does wrong is a result instead."""


class GradingError(ValueError):
    """Grading cannot go on. The message names the cause and the remedy."""


class ConsentNeeded(GradingError):
    """This machine cannot isolate students' code, and nobody has agreed to run it anyway."""
