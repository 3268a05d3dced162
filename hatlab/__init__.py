"""Make the theory of linear regression checkable.

Each command of the command line is a function here. They load on first use, so that
nobody waits for SymPy in order to fit a line.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hatlab import assignment
    from hatlab.checking import check
    from hatlab.fitting import fit
    from hatlab.marking import grade
    from hatlab.simulation import simulate
    from hatlab.verification import verify

__all__ = ["assignment", "check", "fit", "grade", "simulate", "verify"]

_MODULE_OF = {
    "check": "checking",
    "fit": "fitting",
    "grade": "marking",
    "simulate": "simulation",
    "verify": "verification",
}


def __getattr__(name: str) -> Any:
    if name == "assignment":
        return import_module("hatlab.assignment")
    if name in _MODULE_OF:
        return getattr(import_module(f"hatlab.{_MODULE_OF[name]}"), name)
    raise AttributeError(f"module 'hatlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
