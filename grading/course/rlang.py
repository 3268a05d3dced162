"""R as a language that the grader can drive: a real Rscript, confined like any Python worker.

Requests go in R's own serialisation format, which base R reads at once and without rounding.
The other side is in rworker/.
"""

import os
import re
import shutil
import struct
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from grading.contract import TASKS
from grading.course.assignment import Shape
from grading.errors import GradingError
from grading.process import Process
from grading.sandbox import Sandbox
from grading.settings import Limits, Settings
from grading.submission import Submission

# What an assignment may allow, by name → the functions and whole packages that it stands for.
FORBIDDEN_BY_DEFAULT = {
    "lm": (
        *("stats::lm", "stats::lm.fit", "stats::lm.wfit", "stats::.lm.fit", "stats::lsfit"),
        *("stats::glm", "stats::glm.fit", "stats::aov", "stats::nls", "stats::hat"),
        *("MASS::lm.ridge", "MASS::lm.gls"),
    ),
    **{name: (name,) for name in ("car", "estimatr", "glmnet", "lmtest", "nlme", "sandwich")},
}

_BARE = ("--no-init-file", "--default-packages=NULL")

# The type codes of "R Internals", section 1.1.1.
_PAIRLIST, _SYMBOL, _TEXT, _LOGICAL, _INTEGER, _DOUBLE, _STRINGS, _LIST = (
    2,
    1,
    9,
    10,
    13,
    14,
    16,
    19,
)
_NULL, _HAS_ATTRIBUTES, _HAS_TAG, _UTF8 = 254, 1 << 9, 1 << 10, 8 << 12
_HEADER = b"X\n" + struct.pack(">3i", 2, 0x040000, 0x020300)


@dataclass(frozen=True)
class R:
    options: Mapping[str, Any]
    first_index: int = 1

    @classmethod
    def for_shape(cls, shape: Shape, settings: Settings) -> "R":
        shapes = {name: [str(size) for size in task.shape] for name, task in TASKS.items()}
        more = {"forbidden": forbidden_in_r(settings), "shapes": shapes}
        return cls(shape.options() | more)

    def start(self, submission: Submission, folder: Path, sandbox: Sandbox) -> Process:
        rscript, home, libraries = _installation()
        worker = Path(str(files("grading.course") / "rworker"))
        return sandbox.launch(
            [rscript, "--vanilla", str(worker / "start.R"), str(worker)],
            folder,
            readable=[worker, home, Path("/etc/R"), *libraries],
            environment=_environment(libraries, sandbox.limits),
        )

    def encode(self, request: dict[str, Any]) -> bytes:
        return _HEADER + _serialised(request)


def forbidden_in_r(settings: Settings) -> list[str]:
    allowed = settings.allowed
    groups = (group for name, group in FORBIDDEN_BY_DEFAULT.items() if name not in allowed)
    names = [*(name for group in groups for name in group), *settings.forbidden]
    return [name for name in names if name not in allowed]


def check_r_syntax(code: str) -> None:
    """Raise a ValueError with R's complaint. Without R there is nothing to grade by it either."""
    if code.strip() and (rscript := shutil.which("Rscript")):
        command = [rscript, *_BARE, "-e", "invisible(parse(file('stdin')))"]
        trial = subprocess.run(command, input=code.encode(), capture_output=True)
        if complaint := re.search(r"\d+:\d+: (.*)", trial.stderr.decode(errors="replace")):
            raise ValueError(f"this is not valid R: {complaint[1]}")


def _environment(libraries: list[Path], limits: Limits) -> dict[str, str]:
    return {
        "R_LIBS": os.pathsep.join(map(str, libraries)),
        "R_MAX_VSIZE": f"{limits.memory_mb * 1000}k",  # So that R itself names the greedy line.
        "R_ENABLE_JIT": "0",  # The worker turns the compiler on where it pays.
        "LANGUAGE": "en",  # The worker knows some errors by their text.
    }


def _installation() -> tuple[str, Path, list[Path]]:
    if (rscript := shutil.which("Rscript")) is None:
        raise GradingError(
            "This submission is in R, but the grader cannot find Rscript. Install R "
            "(r-base-core on Debian and Ubuntu), put it on the PATH, and grade again."
        )
    home, *libraries = _folders(rscript)
    return rscript, home, libraries


@cache
def _folders(rscript: str) -> list[Path]:
    """R's home and its package libraries."""
    ask = [rscript, *_BARE, "-e", "writeLines(c(R.home(), .libPaths()))"]
    try:
        answer = subprocess.run(ask, capture_output=True, text=True, check=True, timeout=120)
    except (OSError, subprocess.SubprocessError):
        raise GradingError(f"{rscript} does not start. Repair R, and grade again.") from None
    return [Path(line) for line in answer.stdout.splitlines()]


def _serialised(value: Any) -> bytes:
    match value:
        case None:
            return _integers(_NULL)
        case bool():
            return _integers(_LOGICAL, 1, value)
        case str():
            return _strings([value])
        case Mapping():
            return _list(list(value.values()), _attribute("names", _strings(list(value))))
        case list() | tuple():
            return _list(list(value))
    numbers = np.asarray(value, dtype=">f8")
    dim = _attribute("dim", _integers(_INTEGER, 2, *numbers.shape)) if numbers.ndim == 2 else b""
    return _vector(_DOUBLE, numbers.size, numbers.tobytes(order="F"), dim)


def _list(items: list[Any], attribute: bytes = b"") -> bytes:
    return _vector(_LIST, len(items), b"".join(map(_serialised, items)), attribute)


def _strings(texts: list[str]) -> bytes:
    return _vector(_STRINGS, len(texts), b"".join(map(_text, texts)))


def _vector(kind: int, length: int, content: bytes, attribute: bytes = b"") -> bytes:
    return _integers(kind | _HAS_ATTRIBUTES if attribute else kind, length) + content + attribute


def _attribute(name: str, value: bytes) -> bytes:
    return _integers(_PAIRLIST | _HAS_TAG, _SYMBOL) + _text(name) + value + _integers(_NULL)


def _text(text: str) -> bytes:
    data = text.replace("\0", " ").encode(errors="replace")
    return _integers(_TEXT | _UTF8, len(data)) + data


def _integers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}i", *values)
