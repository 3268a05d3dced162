"""Fit Python code of another shape to the contract. This module runs in the student's process."""

import ast
import builtins
from collections.abc import Callable
from typing import Any

import numpy as np

from grading.contract import TASKS
from grading.worker import binding

LABEL = "<the assignment's mapping>"


def bind(namespace: dict[str, Any], task: str, options: dict[str, Any]) -> Callable[..., Any]:
    if call := options["calls"].get(task):
        theirs = _evaluator(namespace, task, call, options)
    else:
        theirs = binding.bind(namespace, task, options)

    def ours(*values: Any) -> Any:
        arguments = dict(zip(TASKS[task].parameters, values, strict=True))
        answer = theirs(*_their_arguments(arguments, options).values())
        if options["adds_intercept"] == "last":
            return _intercept_first(answer, task, *arguments["X"].shape)
        return answer

    return ours


def _their_arguments(arguments: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    k = arguments["X"].shape[1]
    changes: dict[str, Callable[[Any], Any]] = {}
    if options["column_y"]:
        changes["y"] = lambda y: y[:, None]
    if options["adds_intercept"] != "no":
        changes["X"] = changes["x0"] = lambda values: values[..., 1:].copy()
    if options["adds_intercept"] == "last":
        changes["a"] = lambda a: np.roll(a, -1)
        changes["j"] = lambda j: (j - 1) % k
        changes["drop"] = lambda drop: [(j - 1) % k for j in drop]
    return {name: changes[name](v) if name in changes else v for name, v in arguments.items()}


def _intercept_first(answer: Any, task: str, n: int, k: int) -> Any:
    """An answer of the wrong shape is left for the grader to describe."""
    axes = [axis for axis, size in enumerate(TASKS[task].shape) if size == "k"]
    try:
        values = np.squeeze(np.asarray(answer, dtype=float))
    except (TypeError, ValueError):
        return answer
    if axes and values.shape == TASKS[task].shape_for(n, k):
        return np.roll(values, 1, axis=axes)
    return answer


def _evaluator(
    namespace: dict[str, Any], task: str, call: str, options: dict[str, Any]
) -> Callable[..., Any]:
    parameters = TASKS[task].parameters
    given = {"np", "y", *parameters, *vars(builtins)}
    setup = options["setup"] if _names(call)[0] & _names(options["setup"])[1] else ""
    used, assigned = _names(f"{setup}\n{call}")
    if absent := sorted(used - assigned - given - set(namespace)):
        raise LookupError(
            f"This task is graded as {call}, but your code does not define {absent[0]}."
        )
    before, expression = compile(setup, LABEL, "exec"), compile(call, LABEL, "eval")

    def evaluate(*values: Any) -> Any:
        arguments = dict(zip(parameters, values, strict=True))
        scope = {"np": np, **namespace, "y": _any_response(arguments["X"], options), **arguments}
        exec(before, scope)
        return eval(expression, scope)

    return evaluate


def _any_response(X: Any, options: dict[str, Any]) -> Any:
    """Leverages need no y, but a model has to be fitted to one before it will give them."""
    y = np.sin(np.arange(len(X), dtype=float) ** 2)
    return y[:, None] if options["column_y"] else y


def _names(code: str) -> tuple[set[str], set[str]]:
    """The names that the code reads, and those that it binds."""
    read: set[str] = set()
    bound: set[str] = set()
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Name(id=name, ctx=context):
                (read if isinstance(context, ast.Load) else bound).add(name)
            case ast.alias(name=name, asname=alias):
                bound.add(alias or name.partition(".")[0])
            case ast.arg(arg=name) | ast.FunctionDef(name=name):
                bound.add(name)
    return read, bound
