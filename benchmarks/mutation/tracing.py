"""Which lines of reference_impl some code runs."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from benchmarks.mutation.targets import PACKAGE

_MODULE_OF = {str(path): Path(path).stem for path in PACKAGE.glob("*.py")}


@contextmanager
def lines_run() -> Iterator[set[tuple[str, int]]]:
    lines: set[tuple[str, int]] = set()

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        lines.add((_MODULE_OF[frame.f_code.co_filename], frame.f_lineno))
        return on_line

    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename in _MODULE_OF else None)
    try:
        yield lines
    finally:
        sys.settrace(None)
