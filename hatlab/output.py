"""Write results into a folder without ever replacing someone else's work.

A manifest in the folder lists a digest of each file that hatlab wrote. A file with any other
content, whether a stranger's or one of ours that was edited since, is never overwritten.
"""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from hatlab.errors import InputError

MANIFEST = ".hatlab-files"


def require_writable(folder: Path, names: Iterable[str] = ("index.html",)) -> None:
    """Refuse now, before any long work, if these files could not be written later."""
    try:
        ours = _listed(folder)
        for name in names:
            path = folder / name
            if path.exists() and _entry(name, path.read_bytes()) not in ours:
                raise InputError(
                    f"{path} was not written by hatlab, or has been edited since, so it is left "
                    "as it is. Move it, or choose another folder."
                )
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MANIFEST).open("a").close()
    except OSError as error:
        raise _unwritable(folder, error) from None


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write each file whole or not at all. Names are relative, and may hold folders."""
    require_writable(folder, files)
    contents = {
        name: content.encode(errors="replace") if isinstance(content, str) else content
        for name, content in files.items()
    }
    try:
        # The manifest goes first, so that a killed run leaves no file of ours unlisted.
        with (folder / MANIFEST).open("a", encoding="utf-8") as manifest:
            manifest.writelines(_entry(name, data) + "\n" for name, data in contents.items())
        for name, data in contents.items():
            _replace(folder / name, data)
    except OSError as error:
        raise _unwritable(folder, error) from None


def remove_stale(folder: Path, *, keep: Collection[str], among: Iterable[str]) -> None:
    """Delete what an earlier run left under these patterns, unless someone has edited it."""
    try:
        ours = _listed(folder)
        for path in {path for pattern in among for path in folder.glob(pattern) if path.is_file()}:
            name = path.relative_to(folder).as_posix()
            if name not in keep and _entry(name, path.read_bytes()) in ours:
                path.unlink()
    except OSError as error:
        raise _unwritable(folder, error) from None


def _listed(folder: Path) -> set[str]:
    manifest = folder / MANIFEST
    return set(manifest.read_text("ascii", "replace").splitlines() if manifest.exists() else ())


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()} {name!a}"


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".hatlab-draft-{os.getpid()}")
    draft.write_bytes(content)
    draft.replace(path)


def _unwritable(folder: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {error.filename or folder}: {error.strerror}. Choose another folder."
    )
