"""Submissions in Python."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grading.contract import TASKS
from grading.process import Process
from grading.sandbox import Sandbox
from grading.submission import Submission
from grading.worker import wire

# Slow to import, so the fork server does it once for the whole class if anyone mentions them.
_HEAVY = {"pandas": "pandas", "matplotlib": "matplotlib.pyplot", "seaborn": "seaborn"}


@dataclass(frozen=True)
class Python:
    adapter: str = "grading.worker.binding"
    """A module with a `bind` like the default's. It is imported before the worker is confined."""
    options: Mapping[str, Any] = field(default_factory=lambda: {"contract": list(TASKS)})
    """Plain data for `bind`."""
    first_index: int = 0

    def start(self, submission: Submission, folder: Path, sandbox: Sandbox) -> Process:
        mentioned = set(re.findall("|".join(_HEAVY), "\n".join(submission.sources.values())))
        preload = [module for name, module in _HEAVY.items() if name in mentioned]
        return sandbox.python_worker(folder, adapter=self.adapter, preload=preload)

    def encode(self, request: dict[str, Any]) -> bytes:
        return wire.encode(request)
