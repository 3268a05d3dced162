"""Find a study, built in or the user's own, and remember where each of its keys stands."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from hatlab.errors import InputError
from hatlab.files import read_text
from hatlab.simulation.settings import StudyFile
from hatlab.toml_files import SIZE_LIMIT, place, read_toml, suggestion, validate

Given = str | os.PathLike[str] | Mapping[str, Any]

BUILT_IN = resources.files("simulations") / "studies"


@dataclass(frozen=True)
class Document:
    settings: StudyFile
    name: str
    text: str = ""
    folder: Path = Path()  # where its relative paths start

    def error(self, key: str, message: str) -> InputError:
        """Return an error at a dotted key, such as "design.n"."""
        return InputError(f"{place(self.name, self.text, key.split('.'))}: `{key}`: {message}")

    def position(self, key: str, name: str, names: Iterable[str]) -> int:
        """Return where `name`, which the study gave under `key`, stands among `names`."""
        known = list(names)
        for spelling in (name, *(other for other in known if _plain(other) == _plain(name))):
            if spelling in known:
                return known.index(spelling)
        raise self.error(key, f'the design has no "{name}". {suggestion(name, known)}')


def _plain(name: str) -> str:
    return name.casefold().replace(" ", "").removeprefix("(").removesuffix(")")


def built_in_names() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in BUILT_IN.iterdir() if file.is_file())


def open_study(study: Given) -> Document:
    if isinstance(study, Mapping):
        return Document(validate(study, StudyFile, source="The study"), "The study")
    path, name = Path(study), os.fspath(study)
    if name in built_in_names() and not path.is_file():
        with resources.as_file(BUILT_IN / f"{name}.toml") as built_in:
            return _read(built_in, name)
    if not path.suffix and not os.path.exists(path):
        advice = suggestion(name, built_in_names())
        raise InputError(f"{name} is neither a file nor a built-in study. {advice}")
    return _read(path, name)


def _read(path: Path, name: str) -> Document:
    return Document(
        read_toml(path, StudyFile), name, read_text(path, limit=SIZE_LIMIT), path.parent
    )
