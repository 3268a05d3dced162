"""Scalar identities with roots, logarithms and exponentials, left to SymPy."""

from collections.abc import Mapping
from functools import cache

import sympy

from derivations import expressions as ex

FUNCTIONS = {"sqrt": sympy.sqrt, "log": sympy.log, "exp": sympy.exp, "abs": sympy.Abs}
MOST_OPERATIONS = 400


def is_identically_zero(scalar: ex.Expr, strictness: Mapping[ex.Expr, bool]) -> bool:
    """Whether a scalar is 0 wherever it is defined and the given parts are > 0 (or ≥ 0).

    Those parts, and anything made of matrices, reach SymPy as plain real symbols.
    """

    @cache
    def translate(expr: ex.Expr) -> sympy.Expr:
        match expr:
            case _ if expr in strictness:
                return (
                    sympy.Dummy(positive=True)
                    if strictness[expr]
                    else sympy.Dummy(nonnegative=True)
                )
            case ex.Number(value):
                return sympy.Rational(value)
            case ex.Identity():
                return sympy.Integer(1)
            case ex.Zero():
                return sympy.Integer(0)
            case ex.Sum(left, right):
                return translate(left) + translate(right)
            case ex.Product(left, right) if left.is_scalar:
                return translate(left) * translate(right)
            case ex.Inverse(of):
                return 1 / translate(of)
            case ex.Power(of, exponent):
                return translate(of) ** exponent
            case ex.Apply(function, (of,)) if function in FUNCTIONS:
                return FUNCTIONS[function](translate(of))
        return sympy.Dummy(real=True)

    value = translate(scalar)
    if sympy.count_ops(value) > MOST_OPERATIONS:
        raise ex.UnsupportedError(f"a scalar identity has over {MOST_OPERATIONS} operations")
    numerator, _ = sympy.expand_log(sympy.expand(value), factor=True).as_numer_denom()
    return bool(sympy.expand(numerator) == 0)
