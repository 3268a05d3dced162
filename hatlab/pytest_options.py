"""The options of the theorem tests: `pytest --seed 7 --impl student.py`.

They are a plugin, because pytest reads a conftest.py too late: by then it has taken the file after
`--impl` for a test. They exist only inside a checkout, so other projects keep these names.
"""

from pathlib import Path

import pytest


def _theorem_tests() -> Path | None:
    candidates = (
        folder / "tests/theorems/test_ledger.py" for folder in (Path.cwd(), *Path.cwd().parents)
    )
    return next((path for path in candidates if path.is_file()), None)


def pytest_addoption(parser: pytest.Parser) -> None:
    if _theorem_tests():
        group = parser.getgroup("hatlab")
        group.addoption("--seed", type=int, help="the seed of the properties and simulations")
        group.addoption("--impl", type=Path, metavar="FILE", help="test this file's functions")
        group.addoption("--unsafe", action="store_true", help="run it even without isolation")


def pytest_configure(config: pytest.Config) -> None:
    """hatlab's own tests say nothing about someone else's file."""
    if _theorem_tests() and config.getoption("impl"):
        config.args = [str(_theorem_tests())]
