"""Lists inside sentences, kept short however long the data are."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray


def listed(items: Sequence[Any] | NDArray[Any], most: int = 8) -> str:
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def rows_listed(rows: NDArray[Any]) -> str:
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(rows)}"
