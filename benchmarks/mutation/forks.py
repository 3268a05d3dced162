"""Try one mutant on some checks, in a fork of a process that has everything loaded.

A change inside a function replaces that function's code where it stands. One that acts while
modules are imported needs them all imported afresh, which takes longer.
"""

import gc
import importlib
import os
import resource
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType
from typing import Any, TextIO
from unittest.mock import patch

import psutil

from benchmarks.mutation.suites import Checks, Survey
from benchmarks.mutation.targets import PACKAGE, ROOT

SPARE_MEMORY = 2 * 10**9
IMPORT_SECONDS, SLOWDOWN = 30, 5  # In processor time, so a busy machine kills no mutant.
IMPORT, OUT_OF_TIME = "importing", " (out of time)"
_ASKED_AGAIN = ("reference_impl", "simulations", "claims", "grading", "hatlab", "tests")

Plan = Mapping[str, Survey]
"""The checks to run, in order."""


def in_fork(action: Callable[[TextIO], None]) -> tuple[list[str], int]:
    """The lines that `action` writes to its argument, and the fork's exit status."""
    reading, writing = os.pipe()
    sys.stdout.flush()
    if child := os.fork():
        os.close(writing)
        with open(reading, encoding="utf-8") as report:
            lines = report.read().splitlines()
        return lines, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = 1
    try:
        action(open(writing, "w", buffering=1, encoding="utf-8"))  # noqa: SIM115
        status = 0
    finally:
        os._exit(status)


def killer_in_place(code: CodeType, function: str, checks: Checks, plan: Plan) -> str:
    """The check that fails when `function` is taken from this code of its module, or ""."""
    original = _functions()[code.co_filename, function]

    def attempt(report: TextIO) -> None:
        _confine()
        original.__code__ = _code_of(function, code)
        _run(checks, plan, report)

    return _killer(*in_fork(attempt))


def killer_on_import(code: CodeType, suite: str, plan: Plan) -> str:
    """The check that fails when a module is imported from this code, or ""."""
    get_code = SourceFileLoader.get_code

    def load(loader: SourceFileLoader, name: str) -> CodeType | None:
        return code if loader.path == code.co_filename else get_code(loader, name)

    def attempt(report: TextIO) -> None:
        _confine()
        _begin(IMPORT, IMPORT_SECONDS, report)
        for name in [suite, *_dependent_modules()]:
            del sys.modules[name]
        _caches.cache_clear()
        with patch.object(SourceFileLoader, "get_code", load):
            fresh = importlib.import_module(suite)
            fresh.with_checks(lambda checks: _run(checks, plan, report))

    return _killer(*in_fork(attempt))


def fits_in_place(code: CodeType, function: str) -> bool:
    """Python swaps a function's code only for code with as many free variables."""
    original = _functions()[code.co_filename, function]
    return _code_of(function, code).co_freevars == original.__code__.co_freevars


def forget_results() -> None:
    """Empty every cache that may hold something that reference_impl worked out."""
    for cached in _caches():
        cached.cache_clear()


@cache
def _caches() -> list[Any]:
    names = _dependent_modules()
    values = (value for name in names for value in vars(sys.modules[name]).values())
    return [v for v in values if isinstance(v, type(_caches)) and v.__module__ in names]


def _dependent_modules() -> list[str]:
    folders = tuple(f"{ROOT / folder}{os.sep}" for folder in _ASKED_AGAIN)
    files = {name: getattr(module, "__file__", None) or "" for name, module in sys.modules.items()}
    return [name for name, file in files.items() if file.startswith(folders)]


@cache
def _functions() -> dict[tuple[str, str], FunctionType]:
    functions = (each for each in gc.get_objects() if type(each) is FunctionType)
    return {
        (each.__code__.co_filename, each.__code__.co_qualname): each
        for each in functions
        if each.__code__.co_filename.startswith(str(PACKAGE))
    }


def _code_of(function: str, module: CodeType) -> CodeType:
    return next(code for code in _nested(module) if code.co_qualname == function)


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _confine() -> None:
    most = psutil.Process().memory_info().data + SPARE_MEMORY
    resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    gc.freeze()  # A collection would touch, and so copy, every page of the parent.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _begin(name: str, seconds: float, report: TextIO) -> None:
    print(name, file=report)
    signal.setitimer(signal.ITIMER_PROF, seconds)


def _run(checks: Checks, plan: Plan, report: TextIO) -> None:
    for name, survey in plan.items():
        check = checks[name]
        _begin(name, survey.patience + SLOWDOWN * survey.seconds, report)
        if not check.passes(survey):
            os._exit(1)
    os._exit(0)


def _killer(begun: list[str], status: int) -> str:
    if status == 0:
        return ""
    if not begun:
        raise RuntimeError("a mutant could not be installed")
    return begun[-1] + OUT_OF_TIME if status == -signal.SIGPROF else begun[-1]
