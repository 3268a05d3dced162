"""What a suite is: a module whose `with_checks(action)` hands its checks to `action`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Protocol, TypeVar

from benchmarks.mutation.targets import Lines

T = TypeVar("T")


@dataclass(frozen=True)
class Survey:
    """What a check does on the code as it is. Plain data, so that it outlives a fresh import."""

    lines: Lines
    seconds: float
    patience: float
    """Seconds that a mutant may take, beyond a multiple of `seconds`."""
    calls: tuple[Any, ...] = ()
    """Recordings, each with its `lines` and `seconds`. The most varied come first."""

    def reaches(self, changed: Lines | None) -> bool:
        """`changed` holds a mutant's lines, or is None if its effect may be anywhere."""
        return changed is None or not changed.isdisjoint(self.lines)

    def narrowed(self, changed: Lines | None, seconds: float) -> "Survey":
        reaching = [call for call in self.calls if changed is None or changed & call.lines]
        return replace(self, calls=tuple(within(seconds, reaching, lambda call: call.seconds)))


def within(seconds: float, items: Sequence[T], cost: Callable[[T], float]) -> list[T]:
    """The first items: all that can be begun in this time."""
    starts = accumulate(map(cost, items), initial=0.0)
    return [item for item, start in zip(items, starts, strict=False) if start < seconds]


class Check(Protocol):
    @property
    def version(self) -> str:
        """Changes when the check does, so that survivors meet it again."""

    def survey(self) -> Survey | None:
        """Run on the code as it is; None if that fails."""

    def passes(self, survey: Survey) -> bool:
        """Run on a mutant."""


Checks = Mapping[str, Check]
