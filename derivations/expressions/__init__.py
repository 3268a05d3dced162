"""Unevaluated, immutable, shape-checked matrix expressions with symbolic dimensions.

Nothing is simplified on construction: `X @ X.T @ (X @ X.T).inv` stays as written, so that
the checker can ask why that inverse exists. A scalar is a 1×1 matrix. `@` multiplies
matrices; `*` and `/` need a scalar.
"""

from derivations.expressions.kinds import (
    Apply,
    Basis,
    Covariance,
    Derivative,
    Expectation,
    Expr,
    Function,
    Identity,
    Inverse,
    Named,
    Number,
    Ones,
    Operand,
    Power,
    Product,
    Rank,
    Size,
    Sum,
    SumOver,
    Symbol,
    Trace,
    Transpose,
    Unit,
    Zero,
    as_expr,
    require_shape,
    size,
    size_names,
    square_shape,
)
from derivations.expressions.shapes import (
    SCALAR,
    DerivationError,
    Dim,
    Shape,
    ShapeError,
    UnsupportedError,
    shape_text,
)
from derivations.expressions.substitution import substitute, unfold
from derivations.expressions.trees import Node, remembered

__all__ = [
    "SCALAR", "Apply", "Basis", "Covariance", "DerivationError", "Derivative", "Dim",
    "Expectation", "Expr", "Function", "Identity", "Inverse", "Named", "Node", "Number", "Ones",
    "Operand", "Power", "Product", "Rank", "Shape", "ShapeError", "Size", "Sum", "SumOver",
    "Symbol", "Trace", "Transpose", "Unit", "UnsupportedError", "Zero", "as_expr", "remembered",
    "require_shape", "shape_text", "size", "size_names", "square_shape", "substitute", "unfold",
]  # fmt: skip
