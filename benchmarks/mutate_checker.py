"""Do the checker's own tests notice when the checker is changed?

Each mutant of the checker and its rules replaces the real module in a forked process, which then
runs the checker's tests. Survivors are listed. Needs a system with fork.
"""

import importlib
import importlib.util
import os
import signal
import sys
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from benchmarks.mutants import Mutant, mutants

ROOT = Path(__file__).parents[1]
MODULES = ("checker", "certificates", "conditions", "algebra_rules", "probability_rules")
TESTS = [ROOT / f"tests/test_derivations/test_checker_{x}.py" for x in ("rules", "certificates")]
SECONDS_ALLOWED = 30


def passes(module: str, source: str) -> bool:
    """Whether the tests pass with this source in place of the module."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    status = 1
    try:
        signal.alarm(SECONDS_ALLOWED)
        _install(f"derivations.trusted.{module}", source)
        for tests in _compiled_tests():
            _run(tests)
        status = 0
    finally:
        os._exit(status)


@cache
def _compiled_tests() -> list[CodeType]:
    return [compile(path.read_text(encoding="utf-8"), path, "exec") for path in TESTS]


def _run(tests: CodeType) -> None:
    """Call each test with each of its parameters; starting pytest would take ten times as long."""
    namespace: dict[str, Any] = {}
    exec(tests, namespace)
    for test in (value for name, value in namespace.items() if name.startswith("test_")):
        names, rows = test.pytestmark[0].args if hasattr(test, "pytestmark") else ((), [()])
        for row in rows:
            test(*getattr(row, "values", [row] if isinstance(names, str) else row))


def _install(name: str, source: str) -> None:
    spec = importlib.util.find_spec(name)
    assert spec
    sys.modules[name] = importlib.util.module_from_spec(spec)
    exec(source, vars(sys.modules[name]))


def _warm_up() -> None:
    """Import once what no mutant changes, so that each fork starts quickly."""
    _compiled_tests()
    importlib.import_module("pytest")
    for name in ("notation", "trusted.evaluation"):
        importlib.import_module(f"derivations.{name}")
    sympy = importlib.import_module("sympy")
    sympy.expand(sympy.log(sympy.Dummy(positive=True) + 1)).subs({})


def survivors(module: str) -> tuple[int, list[Mutant]]:
    source = (ROOT / f"derivations/trusted/{module}.py").read_text(encoding="utf-8")
    if not passes(module, source):
        raise SystemExit(f"the tests fail on {module}.py as it is")
    changed = list(mutants(source))
    return len(changed), [mutant for mutant in changed if passes(module, mutant.source)]


def main() -> None:
    _warm_up()
    print("| module | mutants | killed | survivors |\n|---|---|---|---|", flush=True)
    for module in MODULES:
        count, alive = survivors(module)
        listed = "<br>".join(f"line {each.line}: `{each.description}`" for each in alive)
        print(f"| {module}.py | {count} | {count - len(alive)} | {listed} |", flush=True)
