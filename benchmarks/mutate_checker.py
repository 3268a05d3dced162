"""Do the checker's own tests notice when its trusted part is changed?

Each mutant takes the place of its module in a forked process, which runs the module's direct tests.
A survivor must be listed, with the reason why it changes no result, in checker_equivalents.toml.
Needs a system with fork.
"""

import gc
import importlib.util
import signal
import sys
import tomllib
import warnings
from collections import Counter
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from benchmarks.mutants import Mutant, mutants
from benchmarks.mutation.forks import in_fork
from benchmarks.timing import print_table

ROOT = Path(__file__).parents[1]
TRUSTED, TEST_FOLDER = ROOT / "derivations/trusted", ROOT / "tests/test_derivations"
EQUIVALENTS = Path(__file__).with_name("checker_equivalents.toml")
TESTS = {  # For each module, the endings of its test_checker_*.py files.
    "checker": ("certificates", "rules"),
    "certificates": ("rules", "certificates"),
    "conditions": ("rules",),
    "algebra_rules": ("rules", "certificates"),
    "probability_rules": ("rules",),
    "words": ("expansion",),
    "polynomials": ("expansion",),
    "expansion": ("expansion",),
    "scalars": ("scalars",),
    "arithmetic": ("scalars",),
    "evaluation": ("instances",),
    "truth": ("instances",),
}
SECONDS_ALLOWED = 10  # Of processor time, so that a busy machine kills no mutant.


def passes(module: str, source: str) -> bool:
    """Whether the module's tests pass with this source in its place."""

    def attempt(_report: object) -> None:
        signal.setitimer(signal.ITIMER_PROF, SECONDS_ALLOWED)
        warnings.simplefilter("ignore")
        _install(f"derivations.trusted.{module}", source)
        for ending in TESTS[module]:
            _run(_compiled(ending))

    return in_fork(attempt)[1] == 0


@cache
def _compiled(ending: str) -> CodeType:
    path = TEST_FOLDER / f"test_checker_{ending}.py"
    return compile(path.read_text(encoding="utf-8"), path, "exec")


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


def warm_up() -> None:
    """Load the libraries once, so that each fork starts quickly, and unload the trusted part."""
    sys.path.insert(0, str(TEST_FOLDER))
    for endings in set(TESTS.values()):
        _run(_compiled(endings[0]))
    for name in [name for name in sys.modules if name.startswith("derivations.trusted")]:
        del sys.modules[name]
    gc.freeze()


def name_of(module: str, mutant: Mutant) -> str:
    return f"{module}.{mutant.function}".rstrip(".") + f": {mutant.description}"


def survivors(module: str) -> tuple[int, Counter[str]]:
    """The number of mutants, and the names of those that the tests miss."""
    source = (TRUSTED / f"{module}.py").read_text(encoding="utf-8")
    if not passes(module, source):
        raise SystemExit(f"the tests fail on {module}.py as it is")
    changed = list(mutants(source))
    return len(changed), Counter(name_of(module, x) for x in changed if passes(module, x.source))


def equivalents() -> Counter[str]:
    groups = tomllib.loads(EQUIVALENTS.read_text(encoding="utf-8"))["group"]
    return Counter(line for group in groups for line in group["mutants"].splitlines())


def main() -> None:
    warm_up()
    listed = equivalents()
    results = {path.stem: survivors(path.stem) for path in sorted(TRUSTED.glob("[a-z]*.py"))}
    alive = sum((names for _, names in results.values()), Counter[str]())
    results["all"] = sum(count for count, _ in results.values()), alive
    rows = (
        [module, count, count - names.total(), (names & listed).total(), (names - listed).total()]
        for module, (count, names) in results.items()
    )
    print_table(["module", "mutants", "killed", "equivalent", "left"], rows)
    faults = [*(alive - listed), *(f"listed, but killed or gone: {x}" for x in listed - alive)]
    if faults:
        raise SystemExit("\n".join(faults))
