"""Matrix products that do not round, at the speed of BLAS.

Scale a number below 1 and write it in base 2²⁰: 0.7 = 734003/2²⁰ + 209715/2⁴⁰ + … . A product of
two digits is at most 2⁴⁰, so float64 adds up 2¹³ such products without error, in any order. A
product of matrices is then a short sum of exact products of digit matrices (Ozaki's splitting).
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference_impl.arrays import Array, row_slices

DIGIT_BITS = 20
BASE = 2.0**DIGIT_BITS
EXACT_TERMS = 2 ** (53 - 2 * DIGIT_BITS)
PAIR_DIGITS = 6  # Enough for the 106 bits of a Pair.
MOST_DIGITS = 12
POINT = DIGIT_BITS * MOST_DIGITS
ONE = 1 << POINT  # In fixed point, the integer i stands for i / ONE: 72 decimals.
NOISE = 2.0**-130  # Far above what fixed point leaves of a zero, far below float64's rounding.
_PLACE_VALUES = np.array([ONE * ONE >> DIGIT_BITS * place for place in range(2, 26)], object)


class Pair(NamedTuple):
    """The unevaluated sum high + low, good to 32 digits. No `low` means that `high` is exact."""

    high: Array
    low: Array | None = None

    @property
    def errors(self) -> Array:
        return np.zeros_like(self.high) if self.low is None else self.low

    def part(self, index: Any) -> "Pair":
        return Pair(self.high[index], None if self.low is None else self.low[index])

    def scaled(self, powers_of_two: Array) -> "Pair":
        low = None if self.low is None else self.low * powers_of_two
        return Pair(self.high * powers_of_two, low)


def add(a: Array, b: Array) -> Pair:
    """a + b, entry by entry, with its rounding error (Knuth's sum)."""
    total = a + b
    share = total - a
    return Pair(total, (a - (total - share)) + (b - share))


def add_pairs(a: Pair, b: Pair) -> Pair:
    total = add(a.high, b.high)
    lows = [pair.low for pair in (total, a, b) if pair.low is not None]
    return add(total.high, reduce(np.add, lows))


def multiply(a: Array, b: Array) -> Pair:
    """a * b, entry by entry, with its rounding error (Dekker's product)."""
    (a, a_power), (b, b_power) = np.frexp(a), np.frexp(b)
    a_top, b_top = np.rint(a * 2.0**26) / 2.0**26, np.rint(b * 2.0**26) / 2.0**26
    a_rest, b_rest = a - a_top, b - b_top
    error = (a_top * b_top - a * b) + a_top * b_rest + a_rest * b_top + a_rest * b_rest
    return Pair(np.ldexp(a * b, a_power + b_power), np.ldexp(error, a_power + b_power))


def unit_scales(A: Array, axis: int) -> Array:
    """The powers of two that bring the largest entry along `axis` just below 1; 1 for zeros."""
    largest = np.maximum(A.max(axis, initial=0.0), -A.min(axis, initial=0.0))
    scales: Array = np.ldexp(1.0, -np.maximum(np.frexp(largest)[1], -1000))
    return scales


class Scaled:
    """Matrices side by side, each column times a power of two; read a run of rows at a time."""

    def __init__(self, *parts: Pair, scales: Array | None = None) -> None:
        if scales is None:
            scales = np.concatenate([unit_scales(part.high, axis=0) for part in parts])
        self.parts, self.scales, self.shape = parts, scales, (len(parts[0].high), len(scales))

    def __getitem__(self, rows: slice) -> Pair:
        high = np.concatenate([part.high[rows].T for part in self.parts]).T
        high *= self.scales
        if self.parts[0].low is None:
            return Pair(high)
        return Pair(high, np.hstack([part.part(rows).errors for part in self.parts]) * self.scales)

    def runs(self, size: int | None = None) -> list[slice]:
        """Runs that fit the processor's cache, and whose digit products sum exactly."""
        rows, columns = self.shape
        return row_slices(rows, size or min(128 + 2**15 // columns + 4 * columns, EXACT_TERMS))


# Exact products


def digits(A: Pair, most: int) -> Array:
    """Whole-number arrays D with A' = D[0]/BASE + D[1]/BASE² + …, for entries below 1."""
    if A.low is not None:  # The digits of `low` begin where those of `high` end, so they just add.
        shorter, longer = sorted((digits(Pair(part), most) for part in (A.high, A.low)), key=len)
        longer[: len(shorter)] += shorter
        return longer
    rest = np.multiply(A.high.T, BASE, order="C")
    found = np.empty((most, *rest.shape))
    for place in range(most):
        rest -= np.rint(rest, out=found[place])
        if not rest.any():
            break
        rest *= BASE
    return found[: place + 1]


def exact_gram(A: Scaled) -> list[list[int]]:
    """A'A in fixed point."""
    grams = (_digit_gram(digits(A[rows], MOST_DIGITS)) for rows in A.runs(EXACT_TERMS))
    gram: list[list[int]] = (reduce(np.add, grams) >> POINT).tolist()
    return gram


def _digit_gram(D: Array) -> NDArray[Any]:
    """Python integers, with 2·POINT binary places."""
    count, k, n = D.shape
    stacked = D.reshape(count * k, n)
    products = (stacked @ stacked.T).astype(np.int64).reshape(count, k, count, k)
    places = np.zeros((k, 2 * count - 1, k), np.int64)
    for place in range(count):
        places[:, place : place + count] += products[place]
    return np.asarray(_PLACE_VALUES[: 2 * count - 1] @ places.astype(object))


def product(A: Scaled, B: Pair, *, quick: bool = False) -> Array:
    """AB worked to 32 digits (22 if `quick`) and then rounded, so cancelling costs nothing."""
    scales = unit_scales(B.high, axis=0)
    times_b = (_quick_multiplier if quick else _exact_multiplier)(B.scaled(scales))
    result = np.empty((len(scales), A.shape[0]))
    for rows in A.runs():
        run = A[rows]
        row_scales = unit_scales(run.high, axis=1)
        np.divide(times_b(run.scaled(row_scales[:, np.newaxis])), row_scales, out=result[:, rows])
    return np.asarray(np.divide(result.T, scales, out=result.T))


def _exact_multiplier(B: Pair) -> Callable[[Pair], Array]:
    """A ↦ (AB)', by long multiplication: row p of `shifted` gathers all that lands in place p."""
    (k, c), b_digits = B.high.shape, digits(B, PAIR_DIGITS)
    shifted = np.zeros((PAIR_DIGITS, c, PAIR_DIGITS, k))
    for place in range(PAIR_DIGITS):
        shifted[place : place + len(b_digits), :, place] = b_digits[: PAIR_DIGITS - place]
    shifted *= (BASE ** -np.arange(2.0, PAIR_DIGITS + 2)).reshape(-1, 1, 1, 1)

    def times_b(A: Pair) -> Array:
        a_digits = digits(A, PAIR_DIGITS).reshape(-1, len(A.high))
        places = shifted.reshape(PAIR_DIGITS, c, PAIR_DIGITS * k)[..., : len(a_digits)] @ a_digits
        # Leading places first: while they cancel, the running sum stays small and so exact.
        return without_noise(reduce(np.add, places), 2.0**-104)

    return times_b


def without_noise(values: Array, noise: float = NOISE) -> Array:
    """What the long arithmetic's own rounding leaves of a true zero becomes 0."""
    values[np.abs(values) < noise] = 0.0
    return values


def to_floats(fixed: list[list[int]]) -> Array:
    return without_noise(np.array(fixed, np.float64) * 2.0**-POINT)


def left_over(fixed: list[list[int]], floats: Array) -> Array:
    """What rounding `fixed` to `floats` lost."""
    rows = zip(fixed, (floats * 2.0**POINT).tolist(), strict=True)
    return to_floats([[a - int(b) for a, b in zip(*row, strict=True)] for row in rows])


# Split products: the leading digits multiply exactly and the rest in float64. Each `depth` of
# splitting adds 6 decimal digits to float64's 16.


def split_gram(A: Scaled, depth: int) -> Pair:
    """A'A."""

    def gram(rows: slice) -> Pair:
        run = A[rows]
        if depth > 1:
            return split_product(run, run, depth)
        lead, rest = _split(run)  # The usual case, which symmetry makes twice as fast.
        cross = np.add(run.high, lead, out=run.high).T @ rest.high
        return Pair(lead.T @ lead, (cross + cross.T) / 2)

    return reduce(add_pairs, map(gram, A.runs()), Pair(np.zeros((A.shape[1], A.shape[1]))))


def split_product(A: Pair, B: Pair, depth: int) -> Pair:
    """A'B."""
    if depth == 0:
        return Pair(A.high.T @ B.high)
    a_scales, b_scales = unit_scales(A.high, axis=0), unit_scales(B.high, axis=0)
    A, B = A.scaled(a_scales), B.scaled(b_scales)
    (a_lead, a_rest), (b_lead, b_rest) = _split(A), _split(B)
    small = split_product(Pair(a_lead), b_rest, depth - 1), split_product(a_rest, B, depth - 1)
    total = reduce(add_pairs, small, Pair(a_lead.T @ b_lead))
    return total.scaled(np.outer(1 / a_scales, 1 / b_scales))


def _quick_multiplier(B: Pair) -> Callable[[Pair], Array]:
    """A ↦ (AB)'."""
    b_lead, b_rest = _split(B)

    def times_b(A: Pair) -> Array:
        lead, rest = _split(A)
        return np.asarray(b_lead.T @ lead.T + (b_rest.high.T @ lead.T + B.high.T @ rest.high.T))

    return times_b


def _split(A: Pair) -> tuple[Array, Pair]:
    """The leading digit and the rest, for entries below 1."""
    rounder = 1.5 * 2.0**52 / BASE  # Its last bit is worth 1/BASE.
    lead = A.high + rounder
    lead -= rounder
    rest = A.high - lead
    return lead, Pair(rest) if A.low is None else add(rest, A.low)
