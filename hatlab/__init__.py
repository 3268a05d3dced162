"""Make the theory of linear regression checkable.

Each command of the command line is a function here. They load on first use, so that
nobody waits for SymPy in order to fit a line.
"""

import sys
from importlib import import_module
from pathlib import Path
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


_PACKAGES = ("claims", "derivations", "grading", "reference_impl", "reports", "simulations")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'hatlab' has no attribute {name!r}")
    try:
        if name == "assignment":
            return import_module("hatlab.assignment")
        return getattr(import_module(f"hatlab.{_MODULE_OF[name]}"), name)
    except ImportError as error:
        _name_a_namesake(error)
        raise


def _name_a_namesake(error: ImportError) -> None:
    """Python looks in the script's or notebook's own folder first. The commands never do."""
    package = (error.name or "").partition(".")[0]
    found = getattr(sys.modules.get(package), "__file__", None)
    if package in _PACKAGES and found and Path(found).parents[1] != Path(__file__).parents[1]:
        raise ImportError(
            f"{found} hides hatlab's own package {package!r}. Rename it, or use the hatlab command."
        ) from None


def __dir__() -> list[str]:
    return __all__
