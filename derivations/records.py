"""What the kernel reports: plain, frozen and serialisable."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Formula:
    text: str
    latex: str


@dataclass(frozen=True)
class Lemma:
    """A textbook fact that the checker trusts."""

    name: str
    statement: str


@dataclass(frozen=True)
class Value:
    """An exact matrix, row by row, with entries such as "-2/3"."""

    name: Formula
    rows: tuple[tuple[str, ...], ...]
    shown: Formula


@dataclass(frozen=True)
class Counterexample:
    """Values that meet every assumption, and what the statement's sides come to there."""

    values: tuple[Value, ...]
    sides: tuple[Value, ...]

    def __str__(self) -> str:
        def listed(values: tuple[Value, ...]) -> list[str]:
            return [f"{value.name.text} = {value.shown.text}" for value in values]

        return f"with {', '.join(listed(self.values))}: {' but '.join(listed(self.sides))}"


@dataclass(frozen=True)
class Step:
    """A proved statement, with the assumptions (by name) and lemmas that its certificate uses."""

    statement: Formula
    assumptions: tuple[str, ...]
    lemmas: tuple[Lemma, ...]


@dataclass(frozen=True)
class Verdict:
    """The outcome for one statement. If it is proved, the last step is the statement itself."""

    status: Status
    statement: Formula
    assumptions: tuple[str, ...] = ()
    lemmas: tuple[Lemma, ...] = ()
    steps: tuple[Step, ...] = ()
    counterexample: Counterexample | None = None
    reason: str = ""

    @property
    def proved(self) -> bool:
        return self.status == "proved"
