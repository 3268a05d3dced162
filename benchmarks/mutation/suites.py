"""What a suite is: a module whose `with_checks(action)` hands its checks to `action`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from benchmarks.mutation.targets import Lines


@dataclass(frozen=True)
class Survey:
    """What a check does on the code as it is. Plain data, so that it outlives a fresh import."""

    lines: Lines
    seconds: float
    calls: tuple[Any, ...] = ()


class Check(Protocol):
    @property
    def version(self) -> str:
        """Changes when the check does, so that survivors meet it again."""

    def survey(self) -> Survey | None:
        """Run on the code as it is; None if that fails."""

    def passes(self, survey: Survey, changed: Lines | None) -> bool:
        """Run on a mutant. `changed` holds its lines, or is None if they may be anywhere."""


Checks = Mapping[str, Check]
