"""Types and small array helpers.

For a block of m responses, each result that depends on y gains a last axis of length m.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Number: TypeAlias = Any  # A float for one response; for a block, an entry per response.

T = TypeVar("T")


class cached(Generic[T]):
    """A property computed once. On Python 3.11, `cached_property` makes threads share a lock."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


def per_response(values: NDArray[Any], y: Array) -> NDArray[Any]:
    """`values`, which depend on the design alone, shaped to broadcast over the responses in y."""
    return values if y.ndim == 1 else values[..., np.newaxis]


def ratio(top: Number, bottom: Number) -> Number:
    """top / bottom, where 0/0 is NaN and x/0 is infinite, without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(top, bottom)


def column_dots(A: Array, B: Array) -> Number:
    """The inner product of each column of A with the same column of B."""
    return np.einsum("i...,i...->...", A, B)


def combined_variances(W: Array, V: Array) -> Array:
    """The diagonal of WVW', for W of shape (q, r) and a covariance matrix V for each response."""
    return np.asarray(np.einsum("qj...,qj->q...", np.tensordot(W, V, 1), W))


def row_norms(A: Array) -> Array:
    """The length of each row, safe where the squares would overflow or underflow."""
    norms: Array = np.hypot.reduce(A, axis=-1, initial=0.0)
    return norms


def row_slices(n: int, size: int) -> list[slice]:
    """Consecutive runs of at most `size` rows that cover n rows."""
    return [slice(start, start + size) for start in range(0, n, size)]
