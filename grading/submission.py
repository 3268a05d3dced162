"""What a student handed in, already read: the student's process never sees where it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Cell:
    """A script, or one cell of a notebook. Messages count lines from its start."""

    label: str
    source: str


@dataclass(frozen=True)
class Submission:
    name: str
    cells: tuple[Cell, ...]
    """Run in order, in one namespace."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Sibling modules and data by relative path, copied into the folder where the code runs."""
