"""Whether an exact instance meets an assumption, and whether it refutes a statement."""

from functools import lru_cache

import sympy
from sympy import Matrix

from derivations import statements as st
from derivations.expressions import Expr, Node, Rank, Symbol, UnsupportedError, unfold
from derivations.functions import Cov, E
from derivations.trusted.algebra_rules import annihilated, difference
from derivations.trusted.evaluation import Instance, Outcome, rank, sign
from derivations.trusted.expansion import is_affine
from derivations.trusted.probability_rules import moments


def meets(instance: Instance, assumption: st.Assumption) -> bool:
    return all(satisfies(instance, each) for each in assumption.statements)


@lru_cache(maxsize=1 << 12)
def satisfies(instance: Instance, statement: st.Statement) -> bool:
    """True only if the statement is known to hold."""
    try:
        match statement:
            case st.Distributed(of, st.Normal()):
                return _is_normal(of) and _all_hold(instance, consequences(statement))
            case st.Independent(left, right):
                normal = _is_normal(left) and _is_normal(right)
                return normal and _all_hold(instance, consequences(statement))
            case st.Equal():  # an equation between random vectors must hold at every outcome
                outcomes = [instance.draw, *instance.spanning_outcomes()]
                return all(_holds(instance, statement, each) for each in outcomes)
        return _holds(instance, statement)
    except UnsupportedError:
        return False


def refutes(instance: Instance, statement: st.Statement, *, continuous: bool) -> bool:
    """True only if the statement is defined and known to fail.

    Under a `continuous` law one outcome has probability 0, so only a failure that persists
    nearby counts: SSE = 0 at one outcome does not refute SSE > 0.
    """
    if continuous and _is_random(statement):
        ranks = (node for node in statement.nodes if isinstance(node, Rank) and node.is_random)
        if isinstance(statement, st.Invertible | st.InSpan) or any(ranks):
            return False
        if isinstance(statement, st.Order):
            statement = st.Order(statement.left, statement.right)
    try:
        return not _holds(instance, statement)
    except UnsupportedError:
        return False


def consequences(statement: st.Statement) -> list[st.Statement]:
    """What a statement implies that can be computed at an instance; often just itself."""
    match statement:
        case st.Distributed(of, st.Normal() as law):
            return list(moments(of, law))
        case st.Distributed(of, st.ChiSquared(df, noncentrality)):
            return [st.Equal(E(of), df + noncentrality)]
        case st.Independent(left, right) if left.shape[1] == right.shape[1] == 1:
            return [st.Equal(Cov(left, right), 0)]
    return [statement]


def _all_hold(instance: Instance, statements: list[st.Statement]) -> bool:
    return all(_holds(instance, each) for each in statements)


def _holds(instance: Instance, statement: st.Statement, at: Outcome | None = None) -> bool:
    match statement:
        case st.Equal():
            return not any(map(sign, instance.value(difference(statement), at).flat()))
        case st.Order():
            return _is_positive(instance.value(difference(statement)), strict=statement.strict)
        case st.Invertible(of):
            return bool(rank(instance.value(of)) == instance.value(of).rows)
        case st.InSpan(of, span):
            columns = instance.value(span)
            return rank(columns.row_join(instance.value(of))) == rank(columns)
        case st.Eigenvalues(of, _):  # q(A) is nilpotent exactly when q is 0 at every eigenvalue
            (equation,) = annihilated(statement)
            nilpotent = instance.value(equation.parts[0]) ** instance.value(of).rows
            return not any(map(sign, nilpotent.flat()))
    raise UnsupportedError("no instance can settle this kind of statement")


def _is_positive(matrix: Matrix, *, strict: bool) -> bool:
    """A symmetric matrix is semidefinite when det(xI + A) has no negative coefficient."""
    if any(map(sign, (matrix - matrix.T).flat())):
        return False
    coefficients = matrix.flat() if matrix.rows == 1 else _coefficients(matrix)
    return min(map(sign, coefficients)) >= int(strict)


def _coefficients(matrix: Matrix) -> list[sympy.Expr]:
    return list((-matrix).charpoly().all_coeffs())


def _is_random(node: Node) -> bool:
    return any(isinstance(child, Expr) and child.is_random for child in node.children)


def _is_normal(expr: Expr) -> bool:
    symbols: list[Expr] = [node for node in expr.nodes if isinstance(node, Symbol)]
    return is_affine(unfold(expr), symbols)
