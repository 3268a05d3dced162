"""Find the student's function for a task. An assignment's mapping can replace this module."""

import difflib
from collections.abc import Callable
from types import FunctionType
from typing import Any


def bind(namespace: dict[str, Any], task: str, options: dict[str, Any]) -> Callable[..., Any]:
    """A function of the contract's positional arguments, or a LookupError saying what is there."""
    function: Callable[..., Any] | None = namespace.get(task)
    if callable(function):
        return function
    spare = {
        name.lower(): name
        for name, value in namespace.items()
        if isinstance(value, FunctionType) and name not in options.get("contract", ())
    }
    near = difflib.get_close_matches(task, spare, n=1, cutoff=0.7)
    hint = f" There is one named {spare[near[0]]}: rename it if that is the one." if near else ""
    raise LookupError(f"There is no function named {task}.{hint}")
