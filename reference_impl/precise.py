"""Matrix products that do not round, at the speed of BLAS.

Scale a number below 1 and write it in base 2²⁰: 0.7 = 734003/2²⁰ + 209715/2⁴⁰ + … . A product of
two digits is at most 2⁴⁰, so float64 adds up 2¹³ such products without error, in any order. A product
of matrices is then a short sum of exact products of digit matrices (the splitting of Ozaki, Ogita,
Oishi and Rump).
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from reference_impl.arrays import Array, row_slices

Integers: TypeAlias = NDArray[Any]  # Python integers, which have no size limit.

DIGIT_BITS = 20
BASE = 2.0**DIGIT_BITS
EXACT_TERMS = 2 ** (53 - 2 * DIGIT_BITS)
MOST_DIGITS = 12
POINT = DIGIT_BITS * MOST_DIGITS  # A fixed-point integer i stands for i / 2**POINT: 72 decimals.
PAIR_DIGITS = 6  # Enough for the 106 bits of a Pair.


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
        return Pair(
            self.high * powers_of_two, None if self.low is None else self.low * powers_of_two
        )


def unit_scales(A: Array, axis: int) -> Array:
    """The powers of two that bring the largest entry along `axis` just below 1."""
    largest = np.maximum(A.max(axis, initial=2.0**-1000), -A.min(axis, initial=0.0))
    scales: Array = np.ldexp(1.0, -np.frexp(largest)[1])
    return scales


def digits(A: Array, most: int) -> Array:
    """Whole-number arrays D with A = D[0]/BASE + D[1]/BASE² + …, for entries below 1."""
    found = np.empty((most, *A.shape))
    rest = np.multiply(A, BASE, order="C")
    for place in range(most):
        rest -= np.rint(rest, out=found[place])
        if not rest.any():
            break
        rest *= BASE
    return found[: place + 1]


def pair_digits(A: Pair, most: int) -> Array:
    """The digits of high + low. Those of `low` begin where those of `high` end, so they just add."""
    if A.low is None:
        return digits(A.high, most)
    shorter, longer = sorted((digits(A.high, most), digits(A.low, most)), key=len)
    longer[: len(shorter)] += shorter
    return longer


def gram(A: Pair, scales: Array) -> Integers:
    """The exact Gram matrix of A's scaled columns, as integers with 2·POINT binary places."""
    runs = row_slices(len(A.high), EXACT_TERMS)
    grams = (_short_gram(pair_digits(A.part(rows).scaled(scales), MOST_DIGITS)) for rows in runs)
    return sum(grams, start=next(grams))


def _short_gram(D: Array) -> Integers:
    count, n, k = D.shape
    side_by_side = D.transpose(0, 2, 1).reshape(count * k, n)
    products = (side_by_side @ side_by_side.T).astype(np.int64).reshape(count, k, count, k)
    places = np.zeros((2 * count - 1, k, k), np.int64)
    for place in range(count):
        places[place : place + count] += products[place].transpose(1, 0, 2)
    values = [1 << (2 * POINT - DIGIT_BITS * (place + 2)) for place in range(len(places))]
    return np.dot(places.transpose(1, 2, 0).astype(object), np.array(values, object))  # type: ignore[no-any-return]


def product(A: Pair, B: Pair) -> Array:
    """A @ B as if worked to 32 digits and then rounded, so that cancellation costs nothing."""
    scales = unit_scales(B.high, axis=0)
    right = pair_digits(B.scaled(scales), PAIR_DIGITS)
    result = np.empty((len(A.high), len(scales)))
    for rows in row_slices(len(result), 1 + 2**15 // len(B.high)):
        row_scales = unit_scales(A.high[rows], axis=1)[:, np.newaxis]
        left = pair_digits(A.part(rows).scaled(row_scales), PAIR_DIGITS)
        result[rows] = _digit_product(left, right) / row_scales / scales
    return result


def _digit_product(left: Array, right: Array) -> Array:
    places = np.zeros((PAIR_DIGITS, left.shape[1], right.shape[2]))
    for place, digit in enumerate(left):
        places[place : place + len(right)] += digit @ right[: PAIR_DIGITS - place]
    # Leading places first: while they cancel, the running sum stays small and so exact.
    total = np.zeros(places.shape[1:])
    for place, terms in enumerate(places):
        total += terms * BASE ** -(place + 2)
    total[np.abs(total) < 2.0**-104] = 0.0  # What a Pair's own rounding leaves of a true zero.
    return total


def to_floats(fixed: Integers) -> Array:
    """Fixed-point integers, rounded. What the fixed point's own rounding leaves of a zero becomes 0."""
    floats: Array = fixed.astype(np.float64) * 2.0**-POINT
    floats[np.abs(floats) < 2.0**-130] = 0.0
    return floats


def to_pair(fixed: Integers) -> Pair:
    """Fixed-point integers, to 32 digits."""
    high = to_floats(fixed)
    return Pair(high, to_floats(fixed - np.frompyfunc(int, 1, 1)(high * 2.0**POINT)))


def multiply(a: Array, b: Array) -> Pair:
    """a * b, entry by entry, with its rounding error (Dekker's product)."""
    (a, a_power), (b, b_power) = np.frexp(a), np.frexp(b)
    a_top, b_top = np.rint(a * 2.0**26) / 2.0**26, np.rint(b * 2.0**26) / 2.0**26
    a_rest, b_rest = a - a_top, b - b_top
    error = (a_top * b_top - a * b) + a_top * b_rest + a_rest * b_top + a_rest * b_rest
    return Pair(np.ldexp(a * b, a_power + b_power), np.ldexp(error, a_power + b_power))


def add(a: Array, b: Array) -> Pair:
    """a + b, entry by entry, with its rounding error (Knuth's sum)."""
    total = a + b
    share = total - a
    return Pair(total, (a - (total - share)) + (b - share))
