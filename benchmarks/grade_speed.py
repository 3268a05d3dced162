"""How long one file waits for its feedback, and an instructor for an assignment."""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import hatlab
from benchmarks.class_speed import PYTHON as TWELVE_FUNCTIONS
from benchmarks.class_speed import R
from benchmarks.grade_fairness import SOLUTIONS
from benchmarks.timing import HATLAB, best_seconds, print_table, run_command

RIGHT = SOLUTIONS[0].read_text(encoding="utf-8")
FILES = {
    "one function, in NumPy alone": (
        "hw.py",
        "import numpy as np\ndef ols(X, y): return np.linalg.lstsq(X, y)[0]\n",
    ),
    "the 12 usual functions, right": ("hw.py", TWELVE_FUNCTIONS),
    "all 26, right": ("hw.py", RIGHT),
    "all 26, with a known mistake": ("hw.py", RIGHT.replace("2) / degrees(X)", "2) / len(y)")),
    "all 26, with an unknown mistake": ("hw.py", RIGHT.replace("2) / degrees(X)", "2) / 7")),
    "ten times the length, with a syntax error": ("hw.py", RIGHT * 10 + "def broken(:\n"),
    "all 26 in R": ("hw.R", R.read_text(encoding="utf-8")),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        graded = (_grading(folder, label) for label in FILES)
        print_table(["file", "command, s", "Python, s"], graded)
        print_table(["`hatlab assignment`", "command, s", "Python, s"], _assignments(folder))


def _grading(folder: Path, label: str) -> list[str]:
    name, source = FILES[label]
    (path := folder / name).write_text(source, encoding="utf-8")
    return _row(
        label,
        lambda: run_command(HATLAB, "grade", path, "--out", folder / "out", expect=(0, 1)),
        lambda: hatlab.grade(path).save(folder / "out"),
    )


def _assignments(folder: Path) -> Iterator[list[str]]:
    fresh = (folder / f"hw{number}" for number in itertools.count())
    command, out = (HATLAB, "assignment"), ("--out", folder / "out")
    yield _row(
        "new",
        lambda: run_command(*command, "new", next(fresh), *out),
        lambda: hatlab.assignment.new(next(fresh)),
    )
    yield _row(
        "export to Gradescope",
        lambda: run_command(*command, "export", folder / "hw0", "--to", "gradescope", *out),
        lambda: hatlab.assignment.export(folder / "hw0", to="gradescope", out=folder / "out"),
    )


def _row(label: str, *ways: Callable[[], object]) -> list[str]:
    return [label, *(f"{best_seconds(way):.2f}" for way in ways)]
