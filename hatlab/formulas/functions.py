"""Every function and operator that a formula may use, under its name in R."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from hatlab.formulas import bases
from hatlab.formulas.values import (
    COLUMN_LIMIT,
    ArgumentError,
    Constant,
    Transform,
    Value,
    categories,
    constant,
    constants,
    count,
    label,
    numbers,
    observed,
)
from hatlab.tables.columns import Factor, Floats, Texts, alphabetical, tidy

CONSTANTS = {"TRUE": 1.0, "T": 1.0, "True": 1.0, "FALSE": 0.0, "F": 0.0, "False": 0.0}
CONSTANTS |= {"pi": np.pi, "Inf": np.inf}


def _elementwise(function: Callable[..., Any], *operands: Value) -> Value:
    result = np.asarray(function(*map(numbers, operands)), dtype=np.float64)
    return result if result.ndim else float(result)


def _unary(function: Callable[..., Any]) -> Callable[..., Value]:
    return lambda x: _elementwise(function, x)


def _binary(function: Callable[..., Any]) -> Callable[..., Value]:
    return lambda x, y: _elementwise(function, x, y)


def _test(function: Callable[..., Any]) -> Callable[..., Value]:
    def test(x: Value, y: Value = 0.0) -> Value:
        left, right = numbers(x), numbers(y)
        truth = function(left, right)
        missing = np.isnan(left) | np.isnan(right)
        return Factor.logical(truth, missing) if np.ndim(truth) else float(truth)

    return test


def _equal(x: Value, y: Value) -> Value:
    if isinstance(x, str):
        x, y = y, x
    return _among(x, y) if isinstance(y, str) else _test(np.equal)(x, y)


def _among(x: Value, choices: Value) -> Value:
    groups, wanted = categories(x), _labels(choices)
    chosen = [code for code, level in enumerate(groups.levels) if level in wanted]
    return Factor.logical(np.isin(groups.codes, chosen), groups.missing)


def _labels(value: Value) -> list[str]:
    return [tidy(label(item)) for item in _list(value)]


def _list(*items: Value) -> tuple[Constant, ...]:
    flat = [part for item in items for part in (item if isinstance(item, tuple) else [item])]
    listed = tuple(part for part in flat if isinstance(part, float | str))
    if len(listed) < len(flat):
        raise ArgumentError('Expected constants, as in c(10, 20) or c("low", "high").')
    return listed


def _sequence(first: Value, last: Value) -> Value:
    start, stop = constant(first, "each end of a range"), constant(last, "each end of a range")
    if not 0 <= stop - start <= COLUMN_LIMIT:
        raise ArgumentError(f"A range must rise, by {COLUMN_LIMIT:,} at most.")
    return tuple(start + step for step in range(int(stop - start) + 1))


def _log(x: Value, base: Value | None = None) -> Value:
    if base is None:
        return _elementwise(np.log, x)
    return _elementwise(lambda x, base: np.log(x) / np.log(base), x, base)


def _round(x: Value, digits: Value = 0.0) -> Value:
    """R's rule, which differs from NumPy's at values such as 3.15: the nearer, else the even."""
    scale = 10.0 ** count(digits, "digits", least=-15, most=15)

    def nearer(x: Floats) -> Floats:
        below, above = np.floor(x * scale), np.ceil(x * scale)
        down, up = x - below / scale, above / scale - x
        return np.where((down < up) | ((down == up) & (below % 2 == 0)), below, above) / scale

    return _elementwise(nearer, x)


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    if isinstance(yes, str) and isinstance(no, str):
        truth = numbers(test)
        codes = np.where(np.isnan(truth), -1, truth != 0)
        return Texts(codes, [no, yes]).factor(alphabetical({yes, no}))
    return _elementwise(lambda t, a, b: np.where(np.isnan(t), t, np.where(t, a, b)), test, yes, no)


def _factor(x: Value, levels: Value | None = None, labels: Value | None = None) -> Value:
    groups = categories(x)
    if levels is not None:
        order = list(dict.fromkeys(_labels(levels)))
        if unlisted := [level for level in groups.levels if level not in order]:
            raise ArgumentError(f"The data have the level {unlisted[0]!r}, which is not listed.")
        groups = groups.recoded(order)
    if labels is None:
        return groups
    if len(names := _labels(labels)) != len(groups.levels):
        raise ArgumentError(f"Expected {len(groups.levels)} labels, one for each level.")
    return Texts(groups.codes, names).factor(list(dict.fromkeys(names)))


def _learn_factor(x: Value, levels: Value | None = None, labels: Value | None = None) -> Transform:
    """Labels go by position, so new rows must keep the levels that the data had."""
    if labels is not None and levels is None:
        levels = categories(x).levels
    return lambda new: _factor(new, levels, labels)


def _relevel(x: Value, ref: Value) -> Transform:
    levels, first = categories(x).levels, _labels(ref)
    if len(first) != 1 or first[0] not in levels:
        raise ArgumentError(f"Expected ref to be one of the levels: {', '.join(levels[:10])}.")

    def reordered(new: Value) -> Value:
        groups = categories(new)
        return groups.recoded(list(dict.fromkeys([*first, *groups.levels])))

    return reordered


def _cut(x: Value, breaks: Value, *, right: Value = 1.0, include_lowest: Value = 0.0) -> Transform:
    edges = np.unique(constants(breaks, "the breaks"))
    if len(edges) < 2:
        edges = _equal_intervals(observed(x), count(breaks, "the number of intervals", least=2))
    closed_right = bool(constant(right, "right"))
    closed_end = bool(constant(include_lowest, "include.lowest"))
    names = _interval_names(edges, closed_right, closed_end)
    if closed_end:
        end, outwards = (0, -np.inf) if closed_right else (-1, np.inf)
        edges[end] = np.nextafter(edges[end], outwards)

    def intervals(new: Value) -> Value:
        codes = np.digitize(numbers(new), edges, right=closed_right) - 1
        return Factor(np.where(codes < len(names), codes, -1), names)

    return intervals


def _equal_intervals(seen: Floats, intervals: int) -> Floats:
    if not np.ptp(seen):
        raise ArgumentError("Expected numbers that vary.")
    edges = np.linspace(seen.min(), seen.max(), intervals + 1)
    edges[[0, -1]] += np.ptp(seen) * np.array([-0.001, 0.001])  # R's margin
    return edges


def _interval_names(edges: Floats, closed_right: bool, closed_end: bool) -> tuple[str, ...]:
    roundings = ([f"{edge:.{digits}g}" for edge in edges] for digits in range(3, 18))
    ends = next(ends for ends in roundings if len(set(ends)) == len(ends))
    pattern = "({},{}]" if closed_right else "[{},{})"
    names = [pattern.format(*pair) for pair in pairwise(ends)]
    names = [name.replace("-inf", "-Inf").replace("inf", " Inf") for name in names]
    if closed_end:
        end = 0 if closed_right else -1
        names[end] = f"[{names[end][1:-1]}]"
    return tuple(names)


def _scale(x: Value, center: Value = 1.0, scale: Value = 1.0) -> Transform:
    if {constant(center, "center"), constant(scale, "scale")} - {0, 1}:
        raise ArgumentError("center and scale are TRUE or FALSE. Otherwise write I((x - 5) / 2).")
    seen = observed(x)
    origin = seen.mean() if center else 0.0
    unit = np.sqrt(np.sum((seen - origin) ** 2) / (len(seen) - 1)) if scale else 1.0
    return lambda new: (numbers(new) - origin) / unit


def _statistic(function: Callable[[Floats], Any]) -> Callable[..., Transform]:
    def learn(x: Value, *, na_rm: Value = 1.0) -> Transform:
        value = float(function(observed(x)))
        return lambda new: value

    return learn


_not = _test(np.equal)

OPERATORS: dict[str, Callable[..., Value]] = {
    "(": lambda x: x,
    "+": lambda x, y=0.0: _elementwise(np.add, x, y),
    "-": lambda x, y=None: _unary(np.negative)(x) if y is None else _binary(np.subtract)(x, y),
    "*": _binary(np.multiply),
    "/": _binary(np.divide),
    "^": _binary(np.power),
    "%%": _binary(np.mod),
    "%/%": _binary(np.floor_divide),
    "<": _test(np.less),
    "<=": _test(np.less_equal),
    ">": _test(np.greater),
    ">=": _test(np.greater_equal),
    "==": _equal,
    "!=": lambda x, y: _not(_equal(x, y)),
    "!": _not,
    "&": _test(np.logical_and),
    "|": _test(np.logical_or),
    "%in%": _among,
    ":": _sequence,
}

_UFUNCS = (
    "abs ceil cos exp expm1 floor log10 log1p log2 sign sin sqrt tan tanh asin acos atan asinh"
)

FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _unary(getattr(np, name)) for name in _UFUNCS.split()},
    "I": lambda x: x,
    "as.numeric": _unary(np.positive),
    "c": _list,
    "ceiling": _unary(np.ceil),
    "ifelse": _ifelse,
    "log": _log,
    "pmax": lambda x, *others: reduce(_binary(np.maximum), others, x),
    "pmin": lambda x, *others: reduce(_binary(np.minimum), others, x),
    "qlogis": _unary(lambda p: np.log(p / (1 - p))),
    "round": _round,
}

FACTOR_MAKERS = ("factor", "as.factor", "C")

LEARNERS: dict[str, Callable[..., Transform]] = {
    **dict.fromkeys(FACTOR_MAKERS, _learn_factor),
    "bs": bases.bs,
    "cut": _cut,
    "max": _statistic(np.max),
    "mean": _statistic(np.mean),
    "median": _statistic(np.median),
    "min": _statistic(np.min),
    "ns": bases.ns,
    "poly": bases.poly,
    "relevel": _relevel,
    "scale": _scale,
    "sd": _statistic(lambda seen: np.std(seen, ddof=1) if len(seen) > 1 else np.nan),
}
"""These learn from the fitted data, and treat new rows by what they learnt."""
