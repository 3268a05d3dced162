"""What every command returns: a result that prints, saves itself and displays in Jupyter."""

import html
import json
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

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
        return json.dumps(_plain({"format": FORMAT, **self.to_json()}), allow_nan=False) + "\n"

    def files(self) -> dict[str, str | bytes]:
        """Everything that `save` writes, by relative name."""
        return {"index.html": self.page(), f"{self.command}.json": self.json_text()}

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


def _plain(value: Any) -> Any:
    """JSON's own types, with null for an undefined number."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return _plain(value.tolist()) if hasattr(value, "tolist") else value
