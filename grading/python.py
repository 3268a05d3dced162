"""Submissions in Python."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from grading.process import Process
from grading.records import Language
from grading.sandbox import Sandbox
from grading.settings import Settings
from grading.shape import Shape
from grading.submission import Submission
from grading.visibility import OUR_PACKAGES

# Slow to import, so the fork server does it once for the whole class if anyone mentions them.
_HEAVY = {
    "scipy": "scipy.stats",
    "sklearn": "scipy.stats",
    "statsmodels": "scipy.stats",
    "pandas": "pandas",
    "matplotlib": "matplotlib.pyplot",
    "seaborn": "seaborn",
}


@dataclass(frozen=True)
class Python:
    language: ClassVar[Language] = "python"
    first_index: ClassVar[int] = 0
    shape: Shape = field(default_factory=Shape)

    def banned(self, settings: Settings) -> list[str]:
        return [*OUR_PACKAGES, *settings.banned]

    def prepare(self, submission: Submission, sandbox: Sandbox) -> None:
        code = "\n".join([self.shape.code, *submission.sources.values()])
        sandbox.preload([module for mention, module in _HEAVY.items() if mention in code])

    def start(self, folder: Path, sandbox: Sandbox) -> Process:
        return sandbox.python_worker(folder)

    def encode(self, request: dict[str, Any]) -> bytes:
        from grading.worker import wire

        return wire.encode(request)
