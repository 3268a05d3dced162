"""How long one file waits for its feedback, and what each further submission costs."""

import tempfile
from pathlib import Path

from benchmarks.grade_fairness import SOLUTIONS, submission_of
from benchmarks.timing import HATLAB, best_seconds, print_table, run_command
from grading.grader import Grader
from grading.settings import Settings


def files() -> dict[str, str]:
    right = SOLUTIONS[0].read_text(encoding="utf-8")
    return {
        "26 right functions": right,
        "a known mistake that 11 more inherit": right.replace("2) / degrees(X)", "2) / len(y)"),
        "an unknown mistake, with its theorems": right.replace("2) / degrees(X)", "2) / 7"),
        "ten times the length, with a syntax error": right * 10 + "def broken(:\n",
    }


def row(grader: Grader, folder: Path, name: str, source: str) -> list[str]:
    path = folder / "student.py"
    path.write_text(source, encoding="utf-8")
    command = (HATLAB, "grade", path, "--out", folder / "report")
    runs = [run_command(*command, expect=(0, 1)) for _ in range(3)]
    warm = best_seconds(lambda: grader.grade(submission_of(source)))
    seconds, megabytes = min(run.seconds for run in runs), max(run.megabytes for run in runs)
    return [name, f"{seconds:.2f}", f"{megabytes:.0f}", f"{warm:.3f}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Grader(Settings()) as grader:
        print_table(
            ["file", "`hatlab grade`, s", "largest process, MB", "in a running grader, s"],
            (row(grader, Path(folder), name, source) for name, source in files().items()),
        )
