"""Read folders and archives into memory, within limits.

Nothing is extracted to the disk here. Names are made relative and links are left out, so the
files can later be written into a scratch folder and nowhere else.
"""

import gzip
import io
import os
import re
import stat
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path, PurePosixPath
from typing import IO

from grading.course.errors import CourseError, Unreadable

MEGABYTE = 10**6
BYTES_PER_STUDENT = 100 * MEGABYTE
FILES_PER_STUDENT = 2_000
BYTES_PER_TAR = 2000 * MEGABYTE
FILES_PER_CLASS = 500_000
ARCHIVE_DEPTH = 3
FOLDER_DEPTH = 30

PLACEHOLDER = ".keep"
ARCHIVE = re.compile(r"\.(zip|tar|tar\.gz|tgz)$", re.IGNORECASE)
_CLUTTER = frozenset(
    {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "hatlab-report"}
    | {"node_modules", "renv", "site-packages", "venv"}
)
_DAMAGE = (
    *(OSError, EOFError, RuntimeError, ValueError),
    *(zlib.error, zipfile.BadZipFile, tarfile.TarError),
)
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800

Files = dict[PurePosixPath, bytes]
# In an archive: a name, a size and, for a plain file, a way to read it.
_Entry = tuple[str, int, Callable[[], bytes] | None]


@dataclass(frozen=True)
class Upload:
    """A file that has been listed but not yet read."""

    name: PurePosixPath
    size: int
    read: Callable[[], bytes]

    def named(self, *parts: str) -> "Upload":
        return replace(self, name=PurePosixPath(*parts))


@contextmanager
def listing(path: Path) -> Iterator[list[Upload]]:
    """The files of a folder or an archive, or any other file by itself."""
    if path.is_dir():
        yield _within_class_limit(_folder(path, PurePosixPath()), path)
    elif not path.is_file():
        raise CourseError(f"Cannot read {path}: there is no such file or folder. Check the path.")
    elif is_plain_file(path):
        yield [Upload(_relative(path.name), path.stat().st_size, path.read_bytes)]
    else:
        with ExitStack() as stack:
            yield _within_class_limit(_download(path, stack), path)


def is_plain_file(path: Path) -> bool:
    """A zip that was cut short counts as one, so that its fault is laid to one student."""
    if path.suffix.lower() == ".zip":
        return path.is_file() and not zipfile.is_zipfile(path)
    return path.is_file() and not ARCHIVE.search(path.name)


def read_files(uploads: Iterable[Upload]) -> Files:
    """One student's files, with the contents of each archive in a folder of its name."""
    unpacked = _unpacked(uploads, PurePosixPath(), _Allowance(), ARCHIVE_DEPTH)
    files = {name: content for name, content in unpacked if name.name != PLACEHOLDER}
    folders = {folder for name in files for folder in name.parents}
    for name in files:
        if name in folders or len(name.parts) > FOLDER_DEPTH or _too_long(name):
            raise Unreadable(f"No file can be given the name {str(name)[:100]}. Rename it.")
    return files


def _too_long(name: PurePosixPath) -> bool:
    return len(str(name).encode()) > 900 or any(len(part.encode()) > 255 for part in name.parts)


@dataclass
class _Allowance:
    """What one student may still unpack. It is charged before anything is read."""

    size: int = BYTES_PER_STUDENT
    count: int = FILES_PER_STUDENT

    def charge(self, upload: Upload) -> None:
        self.size -= upload.size
        self.count -= 1
        if self.size < 0:
            raise _too_large(upload.name)
        if self.count < 0:
            raise Unreadable(f"There are more than {FILES_PER_STUDENT:,} files, the limit.")


def _too_large(name: PurePosixPath) -> Unreadable:
    return Unreadable(
        f"{name} takes the submission past the limit of {BYTES_PER_STUDENT // MEGABYTE} MB."
    )


def _unpacked(
    uploads: Iterable[Upload], folder: PurePosixPath, allowance: _Allowance, depth: int
) -> Iterator[tuple[PurePosixPath, bytes]]:
    for upload in uploads:
        allowance.charge(upload)
        name = folder / upload.name
        with _blaming(name):
            if not ARCHIVE.search(name.name):
                yield name, upload.read()
            elif depth == 0:
                raise Unreadable(f"{name} lies more than {ARCHIVE_DEPTH} archives deep.")
            else:
                inner = name.with_name(ARCHIVE.sub("", name.name).lstrip(".") or "archive")
                yield from _unpacked(_members(name, upload.read()), inner, allowance, depth - 1)


@contextmanager
def _blaming(name: PurePosixPath) -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or error
        raise Unreadable(f"{name} is damaged or cannot be read ({reason}).") from None


def _members(name: PurePosixPath, content: bytes) -> Iterator[Upload]:
    if name.suffix.lower() == ".zip":
        return _zip(zipfile.ZipFile(io.BytesIO(content)))
    if name.suffix.lower() != ".tar":
        content = gzip.open(io.BytesIO(content)).read(BYTES_PER_STUDENT + 1)  # noqa: SIM115
        if len(content) > BYTES_PER_STUDENT:
            raise _too_large(name)
    return _tar(tarfile.TarFile(fileobj=io.BytesIO(content)))


def _folder(path: Path, name: PurePosixPath) -> Iterator[Upload]:
    """The files beneath `path`. A link could lead to anything of the grader's, so none is read."""
    entries = [entry for entry in os.scandir(path) if not _is_clutter(_relative(entry.name).parts)]
    for entry in sorted(entries, key=lambda entry: entry.name):
        inner = name / _relative(entry.name)
        if entry.is_symlink():
            yield Upload(inner.with_suffix(".link"), 0, bytes)
        elif entry.is_dir():
            yield from _folder(Path(entry), inner)
        elif entry.is_file():
            yield Upload(inner, entry.stat().st_size, Path(entry).read_bytes)
    if name.parts and not entries:
        yield _placeholder(name)


def _placeholder(folder: PurePosixPath) -> Upload:
    """Stands for a folder, so that a student whose folder is empty is not lost."""
    return Upload(folder / PLACEHOLDER, 0, bytes)


def _download(path: Path, stack: ExitStack) -> Iterator[Upload]:
    """Its files are read later, one student at a time."""
    try:
        if path.suffix.lower() == ".zip":
            yield from _zip(stack.enter_context(zipfile.ZipFile(path)))
        else:
            yield from _tar(stack.enter_context(tarfile.TarFile(fileobj=_plain_tar(path, stack))))
    except _DAMAGE as error:
        raise CourseError(f"Cannot open {path} ({error}). Download it again.") from None


def _plain_tar(path: Path, stack: ExitStack) -> IO[bytes]:
    """Compressed, it would have to be read from its start for each student."""
    if path.suffix.lower() == ".tar":
        return stack.enter_context(path.open("rb"))
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with gzip.open(path) as compressed:
        while block := compressed.read(MEGABYTE):
            if copy.tell() + copy.write(block) > BYTES_PER_TAR:
                raise ValueError(f"it unpacks to more than {BYTES_PER_TAR // MEGABYTE} MB")
    copy.seek(0)
    return copy


def _zip(archive: zipfile.ZipFile) -> Iterator[Upload]:
    def entry(member: zipfile.ZipInfo) -> _Entry:
        plain = not (member.is_dir() or stat.S_ISLNK(member.external_attr >> 16))
        read = partial(_zip_content, archive, member) if plain else None
        return _zip_name(member), member.file_size, read

    return _tidied(map(entry, archive.infolist()))


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS and Canvas write accented names in UTF-8 without setting the flag that says so."""
    if not member.flag_bits & _NAMED_IN_UTF8:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _zip_content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & _ENCRYPTED:
        raise Unreadable(f"{member.filename} is protected by a password.")
    # Only for these two methods does zipfile stop inflating at the size that we charged for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(f"{member.filename} is compressed in an unusual way. Use a plain zip.")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _tar(archive: tarfile.TarFile) -> Iterator[Upload]:
    def entry(member: tarfile.TarInfo) -> _Entry:
        file = archive.extractfile(member) if member.isfile() else None
        return member.name + "/" * member.isdir(), member.size, file.read if file else None

    return _tidied(map(entry, archive))


def _tidied(entries: Iterable[_Entry]) -> Iterator[Upload]:
    """An archive's files. What is left out still shows whose folder it was in."""
    marked = {PurePosixPath()}
    for text, size, read in entries:
        name = _relative(text)
        if read and not _is_clutter(name.parts):
            yield Upload(name, size, read)
            continue
        folders = name.parts if text.endswith("/") else name.parts[:-1]
        folder = PurePosixPath(*takewhile(lambda part: not _is_clutter([part]), folders[:2]))
        if folder not in marked:
            marked.add(folder)
            yield _placeholder(folder)


def _relative(name: str) -> PurePosixPath:
    """The name without whatever could lead out of a folder, on any system."""
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    parts = re.split(r"[/\\]", re.sub(r"[:\x00-\x1f]", "_", text))
    return PurePosixPath(*(part for part in parts if part.strip(". ")))


def _is_clutter(parts: Sequence[str]) -> bool:
    return not parts or any(part in _CLUTTER or part.startswith(".") for part in parts)


def _within_class_limit(uploads: Iterator[Upload], path: Path) -> list[Upload]:
    try:
        listed = list(islice(uploads, FILES_PER_CLASS + 1))
    except OSError as error:
        raise CourseError(f"Cannot read {error.filename}: {error.strerror}.") from None
    if len(listed) > FILES_PER_CLASS:
        raise CourseError(f"{path} has more than {FILES_PER_CLASS:,} files. Grade it in parts.")
    return listed
