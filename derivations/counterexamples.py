"""Refute a statement by an exact instance, and write the instance down for a reader."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import sympy
from sympy import Matrix

from derivations import expressions as ex
from derivations.expressions import Expr, remembered
from derivations.functions import E, Var
from derivations.partitions import Selector
from derivations.records import Counterexample, Formula, Value
from derivations.statements import Assumption, Distributed, Independent, Statement
from derivations.trusted.evaluation import Instance
from derivations.trusted.truth import consequences, meets, refutes
from derivations.typeset import latex, text


def formula(node: ex.Node) -> Formula:
    return Formula(text(node), latex(node))


def counterexample(
    statement: Statement, given: Sequence[Assumption], candidates: Iterable[Instance]
) -> Counterexample | None:
    """The first instance that meets every assumption and at which the statement fails."""
    hypotheses = [each for assumption in given for each in assumption.statements]
    continuous = any(isinstance(each, Distributed | Independent) for each in hypotheses)
    for instance in candidates:
        for consequence in consequences(statement):
            fails = refutes(instance, consequence, continuous=continuous)
            if fails and all(meets(instance, assumption) for assumption in given):
                inputs = _inputs(consequence)
                return Counterexample(
                    _values(instance, inputs), _values(instance, _sides(consequence))
                )
    return None


def _sides(statement: Statement) -> list[Expr]:
    return [part for part in statement.parts if isinstance(part, Expr)]


def _inputs(statement: Statement) -> Iterator[Expr]:
    """The sizes and symbols from which both sides can be worked out."""
    nodes = [node for node in statement.nodes if isinstance(node, Expr)]
    dims = {dim for node in nodes for dim in node.shape if isinstance(dim, str)}
    yield from map(ex.Size, sorted(dims | {x.name for x in nodes if isinstance(x, ex.Size)}))
    leaves = [node for node in nodes if isinstance(node, ex.Symbol | ex.Unit)]
    leaves = [leaf for leaf in leaves if not isinstance(leaf, Selector)]  # the sizes fix these
    leaves = [leaf for leaf in leaves if any(leaf in _free(side) for side in _sides(statement))]
    observed = any(side.is_random for side in _sides(statement))
    yield from (leaf for leaf in leaves if observed or not leaf.is_random)
    if any(isinstance(node, ex.Expectation | ex.Covariance) for node in nodes):
        random = [leaf for leaf in leaves if leaf.is_random]
        yield from (moment(leaf) for leaf in random for moment in (E, Var))
        yield from (ex.Covariance(*pair) for pair in combinations(random, 2))


@remembered
def _free(node: ex.Node) -> frozenset[ex.Node]:
    """The leaves, apart from the index of a sum."""
    below = frozenset().union(*map(_free, node.children)) if node.children else frozenset([node])
    return below - {node.index} if isinstance(node, ex.SumOver) else below


def _values(instance: Instance, exprs: Iterable[Expr]) -> tuple[Value, ...]:
    return tuple(_value(expr, instance.value(expr)) for expr in dict.fromkeys(exprs))


def _value(expr: Expr, matrix: Matrix) -> Value:
    rows = tuple(tuple(map(str, row)) for row in matrix.tolist())
    if expr.is_scalar:
        return Value(formula(expr), rows, Formula(rows[0][0], sympy.latex(matrix[0])))
    plain = "[" + "; ".join(", ".join(row) for row in rows) + "]"
    typeset = sympy.latex(matrix, mat_str="pmatrix", mat_delim="")
    return Value(formula(expr), rows, Formula(plain, typeset))
