"""One file of code, in any of the forms that students hand in, and the names that it uses.

Names are found by pattern and not by parsing, since the file may well have a syntax error.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath, PurePosixPath

from grading.course.assignment import Language
from grading.course.errors import Unreadable
from grading.course.notebooks import markdown_code, notebook_cells
from grading.submission import Cell, imported_names

SUFFIXES = (".py", ".ipynb", ".R", ".Rmd", ".qmd")
LONGEST_CODE = 2_000_000

_DEFINITION = {
    "python": re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *= *lambda\b)", re.MULTILINE),
    "r": re.compile(r"^[ \t]*([\w.]+) *(?:<-|=)\s*(?:function\b|\\\()", re.MULTILINE),
}
_SOURCED = re.compile(r"""\bsource\((?:file *= *)?["']([^"']+)["']""")
_STUB = re.compile(r"""raise NotImplementedError|stop\("Not written yet""")


@dataclass(frozen=True)
class Source:
    name: PurePosixPath
    language: Language
    cells: tuple[Cell, ...]

    @cached_property
    def text(self) -> str:
        return "\n".join(cell.source for cell in self.cells)

    @cached_property
    def defines(self) -> frozenset[str]:
        """Its top-level functions and classes."""
        matches = _DEFINITION[self.language].finditer(self.text)
        return frozenset(match[match.lastindex or 0] for match in matches)

    @property
    def stubs(self) -> int:
        """How many of the starter file's gaps are still to fill."""
        return len(_STUB.findall(self.text))

    @property
    def needs(self) -> frozenset[str]:
        """The names of the files and folders beside it that it may import or source."""
        if self.language == "r":
            paths = (PurePosixPath(path).parts for path in _SOURCED.findall(self.text))
            return frozenset(parts[0] for parts in paths if parts)
        modules = imported_names(self.text)
        return frozenset([*modules, *(f"{module}.py" for module in modules)])


def is_code(name: PurePath) -> bool:
    return name.suffix.lower() in map(str.lower, SUFFIXES)


def read_source(name: PurePosixPath, content: bytes) -> Source:
    # A stray Latin-1 accent in a comment is no reason to withhold a grade.
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise Unreadable(f"{name} is not plain text. Save it with the UTF-8 encoding.")
    language: Language
    match name.suffix.lower():
        case ".ipynb":
            language, cells = notebook_cells(str(name), text)
        case ".rmd" | ".qmd":
            language, code = markdown_code(text)
            cells = [Cell(str(name), code)]
        case suffix:
            language, cells = "r" if suffix == ".r" else "python", [Cell(str(name), text)]
    if sum(len(cell.source) for cell in cells) > LONGEST_CODE:
        raise Unreadable(f"{name} has more than {LONGEST_CODE:,} characters of code, the limit.")
    return Source(name, language, tuple(cells))
