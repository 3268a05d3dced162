"""The mutants of reference_impl, under names that outlast edits elsewhere in their files.

A name gives the module, the function and the change in its context:

    laws.t_p_value: return ⟦2 → 3⟧ * stdtr(df, -np.abs(
"""

import ast
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from types import CodeType

from benchmarks.mutants import Change, distinct_changes

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "reference_impl"
MODULES = sorted(path.stem for path in PACKAGE.glob("[a-z]*.py"))
CONTEXT, LONGEST_CHANGE = 20, 50

Lines = frozenset[tuple[str, int]]
"""Places in reference_impl, as (module, line)."""


@dataclass(frozen=True)
class Target:
    name: str
    module: str
    function: str
    """The qualified name of the outermost function around the change, or ""."""
    in_body: bool
    """If not, the change takes effect when the module is imported."""
    lines: Lines
    """A check that runs none of these cannot notice the change."""
    key: str
    """Changes with the name, and with the source of the function or statement."""
    tree: ast.Module
    change: Change

    def compiled(self) -> CodeType:
        with self.change.made():
            return compile(self.tree, PACKAGE / f"{self.module}.py", "exec")


def digest(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]


def targets(module: str) -> Iterator[Target]:
    tree = ast.parse((PACKAGE / f"{module}.py").read_text(encoding="utf-8"))
    occurrences: Counter[str] = Counter()
    for unit, function in _units(tree.body, ""):
        source = ast.unparse(unit)
        for change, _ in distinct_changes(unit):
            statement = _statement_around(change, unit)
            name = f"{module}{'.' if function else ''}{function}: {_described(change, statement)}"
            occurrences[name] += 1
            name += f" #{occurrences[name]}" if occurrences[name] > 1 else ""
            in_body = bool(function) and statement is not unit
            span = _own_lines(statement) if in_body else _all_lines(unit)
            lines = frozenset((module, line) for line in span)
            yield Target(name, module, function, in_body, lines, digest(name, source), tree, change)


def _units(body: list[ast.stmt], prefix: str) -> Iterator[tuple[ast.AST, str]]:
    """Each function and method with its name, and all else in the module or class without."""
    for node in body:
        if isinstance(node, ast.FunctionDef):
            yield node, prefix + node.name
        elif isinstance(node, ast.ClassDef):
            yield from ((decorator, "") for decorator in node.decorator_list)
            yield from _units(node.body, f"{prefix}{node.name}.")
        else:
            yield node, ""


def _statement_around(change: Change, unit: ast.AST) -> ast.AST:
    statements = [node for node in ast.walk(unit) if isinstance(node, ast.stmt)]
    around = (node for node in reversed(statements) if change.original in ast.walk(node))
    return next(around, unit)


def _all_lines(node: ast.AST) -> range:
    return range(node.lineno, node.end_lineno + 1)


def _own_lines(statement: ast.AST) -> range:
    """Without those of the block that it heads."""
    block = getattr(statement, "body", None)
    return range(statement.lineno, block[0].lineno) if block else _all_lines(statement)


def _described(change: Change, statement: ast.AST) -> str:
    before = ast.unparse(statement)
    with change.made():
        after = ast.unparse(change.replacement if statement is change.original else statement)
    pairs = zip(before.splitlines(), after.splitlines(), strict=False)
    old, new = map(_tokens, next(pair for pair in pairs if pair[0] != pair[1]))
    start = _shared(old, new)
    shared_end = _shared(old[start:][::-1], new[start:][::-1])
    while shared_end and not _is_closed(old[start : len(old) - shared_end]):
        shared_end -= 1
    was, becomes = (_short(side[start : len(side) - shared_end]) for side in (old, new))
    head, tail = "".join(old[:start]), "".join(old[len(old) - shared_end :])
    return f"{head[-CONTEXT:]}⟦{was} → {becomes}⟧{tail[:CONTEXT]}".strip()


def _shared(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _is_closed(tokens: list[str]) -> bool:
    return tokens.count("(") + tokens.count("[") <= tokens.count(")") + tokens.count("]")


def _tokens(line: str) -> list[str]:
    return re.findall(r"\d[\d.]*(?:e[-+]\d+)?|\w+|[<>=!]=|\*\*|//|.", line.strip())


def _short(tokens: list[str]) -> str:
    text, half = "".join(tokens), LONGEST_CHANGE // 2
    return text if len(text) <= LONGEST_CHANGE else f"{text[:half]}…{text[-half:]}"
