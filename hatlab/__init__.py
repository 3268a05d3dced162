"""Make the theory of linear regression checkable.

Each command of the command line is a function here. They load on first use, so that
nobody waits for SymPy in order to fit a line.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hatlab.namesakes import uncover

if TYPE_CHECKING:
    from hatlab import assignment
    from hatlab.checking import check
    from hatlab.fitting import fit
    from hatlab.marking import grade
    from hatlab.simulation import simulate
    from hatlab.verification import verify

__all__ = ["assignment", "check", "fit", "grade", "simulate", "verify"]

_FOR_THE_LEDGER = ("claims", "derivations", "simulations")
_SOURCES = {  # the module of each name, and the packages that it needs besides reports
    "assignment": ("assignment", ("grading", *_FOR_THE_LEDGER)),
    "check": ("checking", ("derivations",)),
    "fit": ("fitting", ()),
    "grade": ("marking", ("grading", *_FOR_THE_LEDGER)),
    "simulate": ("simulation", ("simulations",)),
    "verify": ("verification", _FOR_THE_LEDGER),
}


def __getattr__(name: str) -> Any:
    if name not in _SOURCES:
        raise AttributeError(f"module 'hatlab' has no attribute {name!r}")
    source, packages = _SOURCES[name]
    uncover(["reports", *packages])
    module = import_module(f"hatlab.{source}")
    return module if name == source else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
