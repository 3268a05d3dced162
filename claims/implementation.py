"""What the ledger asks of the code that it puts to the test."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class ImplementationError(Exception):
    """The code under test raised, ran out of time or returned something unusable."""


class Implementation(Protocol):
    """Some or all of the contract's functions. One thread calls at a time."""

    @property
    def name(self) -> str: ...

    def offers(self, function: str) -> bool: ...

    def call(self, function: str, *arguments: Any) -> Any:
        """The result in the contract's shape; a tuple of numbers may come as a vector."""

    def call_block(self, function: str, X: Array, Y: Array, *arguments: Any) -> Any:
        """`function(X, y, *arguments)` for each column y of Y, stacked along a last axis."""
