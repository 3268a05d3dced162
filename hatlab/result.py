"""What every command returns: a result that prints, saves itself and displays in Jupyter."""

import html
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import orjson

from hatlab.output import write_files

if TYPE_CHECKING:
    from rich.console import RenderableType

FORMAT = 1


class Result(ABC):
    """Subclasses that are dataclasses pass `repr=False`, to keep the readable summary."""

    command: ClassVar[str]
    """The results are saved as `<command>.json`."""

    @property
    def ok(self) -> bool:
        """False when a claim or step failed, or the one submission fell short."""
        return True

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """The results as plain data. Arrays and undefined numbers may be left as they are."""

    @abstractmethod
    def page(self) -> str:
        """The report, as one self-contained HTML page."""

    @abstractmethod
    def summary(self) -> "RenderableType":
        """What the terminal shows. Strings are shown as they are, never read as markup."""

    def json_text(self) -> str:
        return self._json().decode()

    def _json(self) -> bytes:
        """Strict JSON in UTF-8, with null for an undefined number."""
        data = _encodable({"format": FORMAT, **self.to_json()})
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_APPEND_NEWLINE
        return orjson.dumps(data, default=methodcaller("tolist"), option=options)

    def files(self) -> dict[str, str | bytes]:
        """Everything that `save` writes, by relative name."""
        return {"index.html": self.page(), f"{self.command}.json": self._json()}

    def save(self, out: str | os.PathLike[str] = "hatlab-report") -> Path:
        """Write the report and the results into a folder, and return the report's path."""
        write_files(Path(out), self.files())
        return Path(out) / "index.html"

    def __repr__(self) -> str:
        from rich.console import Console

        console = Console(markup=False, emoji=False, color_system=None, force_jupyter=False)
        with console.capture() as captured:
            console.print(self.summary())
        return captured.get().rstrip()

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        return (
            f'<iframe title="hatlab {self.command}" sandbox srcdoc="{html.escape(self.page())}" '
            'style="width:100%;height:40rem;border:0"></iframe>'
        )


def _encodable(value: Any) -> Any:
    """Replace lone surrogates, which a file's name can hold, and integers past 64 bits."""
    if isinstance(value, int) and value.bit_length() > 63:
        return orjson.Fragment(str(value))
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, Mapping):
        return {_encodable(key): _encodable(item) for key, item in value.items()}
    return list(map(_encodable, value)) if isinstance(value, list | tuple) else value
