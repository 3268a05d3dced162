"""The rows of a CSV, TSV or xlsx file, as text."""

import csv
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from io import BytesIO
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from hatlab.errors import InputError
from hatlab.files import MEGABYTE, read_bytes, read_text
from hatlab.tables.columns import tidy
from hatlab.tables.names import names_all

SIZE_LIMIT = 500 * MEGABYTE
ROW_LIMIT = 10_000_000
COLUMN_LIMIT = 20_000
LINE_LIMIT = 5 * MEGABYTE
WORKBOOK_CELL_LIMIT = 10_000_000
WORKBOOK_ROW_LIMIT = 2**20  # Excel's own.
STYLES_LIMIT = 20 * MEGABYTE
HEADER_ROWS = 100

_SAMPLE_SIZE = 200_000
_OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".rds", ".rdata", ".sav", ".dta"}


@dataclass(frozen=True)
class TextSheet:
    source: str
    text: str
    lines: int
    separator: str

    def __iter__(self) -> Iterator[list[str]]:
        number = 0
        try:
            for number, row in enumerate(_split(self.text, self.separator, strict=True), 1):
                if len(row) > COLUMN_LIMIT:
                    raise InputError(
                        f"{self.source}, row {number}: the limit is {COLUMN_LIMIT:,} cells a row."
                    )
                yield [tidy(cell) for cell in row]
        except csv.Error as error:
            raise InputError(
                f"{self.source}, row {number + 1}: cannot split the row into cells ({error}). "
                "Look for a quotation mark that is not closed."
            ) from None


@dataclass(frozen=True)
class Worksheet:
    source: str
    rows: list[list[str]]

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.rows)


Sheet = TextSheet | Worksheet


def read_rows(path: str | PathLike[str], *, sheet: str | None = None) -> list[list[str]]:
    """Every row, blank ones too, so that item i is what a spreadsheet calls row i + 1."""
    return list(open_sheet(Path(path), sheet))


def open_sheet(path: Path, sheet: str | None = None, expecting: Collection[str] = ()) -> Sheet:
    """A text file, or a workbook's sheet: by default the first with the expected columns."""
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path}: {suffix} files are not read. Save the table as CSV or xlsx.")
    if suffix in (".xlsx", ".xlsm"):
        return _open_workbook(path, sheet, expecting)
    if sheet is not None:
        raise InputError(f"{path} is not an xlsx workbook, so it has no sheet {sheet!r}.")
    text = read_text(path, limit=SIZE_LIMIT)
    lines = text.count("\n") + (not text.endswith("\n"))
    if lines > ROW_LIMIT:
        raise InputError(f"{path} has {lines:,} lines, but the limit is {ROW_LIMIT:,}.")
    # Any line of twice this length covers one of these stretches.
    for start in range(0, len(text) - LINE_LIMIT, LINE_LIMIT):
        if text.find("\n", start, start + LINE_LIMIT) < 0:
            raise InputError(f"{path} has a line of over {LINE_LIMIT:,} characters. Is it a table?")
    return TextSheet(str(path), text, lines, _separator(text[:_SAMPLE_SIZE]))


def _split(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(sample: str) -> str:
    """The separator that gives the most rows one width.

    Commas lose a tie, since they may be decimal marks, and spaces are the last resort.
    """
    if declared := re.match(r'"?sep=([^\n"])', sample, re.IGNORECASE):
        return declared[1]
    scores = {separator: _rows_of_one_width(sample, separator) for separator in "\t;|,"}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    return " " if _rows_of_one_width(sample, " ") > 1 else ","


def _rows_of_one_width(sample: str, separator: str) -> int:
    try:
        widths = Counter(len(row) for row in _split(sample, separator, strict=False) if row)
    except csv.Error:
        return 0
    unsplit = widths.pop(1, 0)
    commonest = max(widths.values(), default=0)
    return commonest if commonest > 1 or commonest >= unsplit else 0


def _open_workbook(path: Path, wanted: str | None, expecting: Collection[str]) -> Worksheet:
    content = BytesIO(read_bytes(path, limit=SIZE_LIMIT))
    try:
        _refuse_large_workbook(path, zipfile.ZipFile(content))
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            return _choose_worksheet(path, content, wanted, expecting)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise InputError(
            f"{path} cannot be opened as a workbook ({error}). "
            "Save it again as xlsx or CSV, without a password."
        ) from None


def _refuse_large_workbook(path: Path, archive: zipfile.ZipFile) -> None:
    """Unpacking is a hundred times quicker than parsing, so the cells are counted first."""
    parts, cells = archive.infolist(), 0
    if sum(part.file_size for part in parts) > SIZE_LIMIT:
        raise InputError(f"{path} unpacks to more than {SIZE_LIMIT // MEGABYTE} MB. Use CSV.")
    for part in parts:
        if part.filename.endswith("styles.xml") and part.file_size > STYLES_LIMIT:
            raise InputError(f"{path} has over {STYLES_LIMIT // MEGABYTE} MB of styles. Use CSV.")
        with archive.open(part) as xml:
            while "worksheets/" in part.filename and (chunk := xml.read(MEGABYTE)):
                cells += chunk.count(b"<c ") + chunk.count(b"<c>")
                _require_room(path, cells)


def _require_room(path: Path, cells: int, rows: int = 0) -> None:
    if cells > WORKBOOK_CELL_LIMIT or rows > WORKBOOK_ROW_LIMIT:
        raise InputError(
            f"{path} spreads over more than {WORKBOOK_CELL_LIMIT:,} cells or "
            f"{WORKBOOK_ROW_LIMIT:,} rows. Delete those that are empty, or use CSV."
        )


def _choose_worksheet(
    path: Path, content: BytesIO, wanted: str | None, expecting: Collection[str]
) -> Worksheet:
    from openpyxl import load_workbook

    sheets = load_workbook(content, read_only=True, data_only=True).worksheets
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    candidates = visible if wanted is None else [s for s in sheets if s.title == wanted]

    def lacks_header(sheet: Any) -> bool:
        return not any(
            names_all(row, expecting) for row in _workbook_rows(path, sheet, HEADER_ROWS)
        )

    for sheet in sorted(candidates, key=lacks_header) if len(candidates) > 1 else candidates:
        if any(map(any, rows := _workbook_rows(path, sheet))):
            return Worksheet(f"{path} [{sheet.title}]" if len(sheets) > 1 else str(path), rows)
    which = "sheet" if wanted is None else f"sheet {wanted!r}"
    titles = ", ".join(sheet.title for sheet in sheets)
    raise InputError(f"{path} has no {which} with anything in it. Its sheets are {titles}.")


def _workbook_rows(path: Path, sheet: Any, most: int | None = None) -> list[list[str]]:
    sheet.reset_dimensions()  # Some programs misstate them.
    rows: list[list[str]] = []
    cells = 0
    for row in islice(sheet.iter_rows(values_only=True), most):
        cells += len(row)
        _require_room(path, cells, len(rows) + 1)
        rows.append([as_text(value) for value in row])
    return rows


def as_text(value: object) -> str:
    """A cell's text. That of a float reads back as the very same float."""
    if value is None:
        return ""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return value.isoformat() if isinstance(value, date) else tidy(str(value))
