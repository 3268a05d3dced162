"""Python looks in a script's own folder first, where a simulations.py would hide our package."""

import sys
from collections.abc import Iterable
from functools import partial
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

_ROOT = str(Path(__file__).parents[1])


def uncover(packages: Iterable[str]) -> None:
    """Import these packages of ours. A namesake that is already imported is reached through it."""
    for name in packages:
        spec, theirs = PathFinder.find_spec(name, [_ROOT]), sys.modules.get(name)
        if not (spec and spec.loader) or getattr(theirs, "__file__", None) == spec.origin:
            continue
        ours = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(ours)
        if theirs:
            ours.__path__ = [*ours.__path__, *getattr(theirs, "__path__", ())]
            vars(ours)["__getattr__"] = partial(getattr, theirs)
