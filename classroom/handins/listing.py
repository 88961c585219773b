"""The files in a folder or a zip, as one flat list. What cannot be read is listed too, with the reason."""

import errno
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from .read import MAX_FILE_MB, Unreadable

MAX_FOLDERS, MAX_ZIPS = 30, 3  # inside one another
CLUTTER = {"__MACOSX", "__pycache__", "venv", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]  # where the lecturer would look for it
    path: Path | None = None  # where its content is, unless there is a problem
    problem: str = ""
    own_name: str = ""  # the student's for its top-level entry, before a platform renamed that
    order: int = 0  # later uploads have larger numbers
    late: bool | None = None

    @property
    def label(self) -> str:
        return "/".join(self.parts)

    @property
    def is_folder(self) -> bool:
        """Folders are listed too, so that a student whose folder is empty has a row."""
        return not self.parts[-1]

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.parts[-1])[1].lower()

    @property
    def place(self) -> tuple[str, ...]:
        """Its path as the student had it."""
        return self.own_name, *self.parts[1:]


@dataclass
class Room:
    """How much more may be unpacked."""

    megabytes: int
    files: int
    bytes_used: int = 0
    files_used: int = 0

    def take(self, members: list[zipfile.ZipInfo]) -> None:
        size = self.bytes_used + sum(member.file_size for member in members)
        count = self.files_used + len(members)
        if size > self.megabytes * 10**6 or count > self.files:
            raise Unreadable(
                f"It unpacks to over the limit of {self.megabytes:,} MB or {self.files:,} files."
            )
        self.bytes_used, self.files_used = size, count


def is_clutter(name: str) -> bool:
    return name in CLUTTER or (name.startswith((".", "~$")) and name not in (".", ".."))


def files_under(entry: Path, above: tuple[str, ...] = ()) -> Iterator[File]:
    """`entry` itself, or all that it holds. Links to folders are followed only at the top."""
    parts = (*above, entry.name)
    try:
        if not entry.is_dir() or (above and entry.is_symlink()):
            yield File(parts, entry)
        elif len(parts) > MAX_FOLDERS:
            yield File(parts, problem=f"It is more than {MAX_FOLDERS} folders deep.")
        else:
            yield File((*parts, ""))
            for inner in sorted(entry.iterdir()):
                if not is_clutter(inner.name):
                    yield from files_under(inner, parts)
    except OSError as error:
        yield File(parts, problem=f"It cannot be opened: {error.strerror}.")


def unpacked(path: Path, scratch: Path, room: Room) -> list[File]:
    """Each member goes to a file with a name of ours, so that no name in the zip can do harm."""
    try:
        archive = zipfile.ZipFile(path)
    except Exception as error:  # damage shows as many kinds of error
        raise Unreadable(f"The zip is damaged ({type(error).__name__}).") from None
    with archive:
        members = [member for member in archive.infolist() if not any(map(is_clutter, parts_of(member)))]
        room.take([member for member in members if not is_too_large(member)])
        files: dict[tuple[str, ...], File] = {}
        for number, member in enumerate(members, 1):
            parts = parts_of(member)
            if parts in files and parts[-1]:  # a zip can hold two files of one name
                stem, suffix = os.path.splitext(parts[-1])
                parts = (*parts[:-1], f"{stem} ({number}){suffix}")
            files[parts] = extracted(archive, member, parts, scratch)
    return list(files.values())


def parts_of(member: zipfile.ZipInfo) -> tuple[str, ...]:
    *folders, name = member.filename.replace("\\", "/").split("/")
    return (*(folder for folder in folders if folder not in ("", ".", "..")), name)


def is_too_large(member: zipfile.ZipInfo) -> bool:
    return member.file_size > MAX_FILE_MB * 10**6 and not member.filename.lower().endswith(".zip")


def extracted(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, parts: tuple[str, ...], scratch: Path
) -> File:
    if len(parts) > MAX_FOLDERS:
        return File(parts[:MAX_FOLDERS], problem=f"It is more than {MAX_FOLDERS} folders deep.")
    if not parts[-1]:
        return File(parts)
    if is_too_large(member):
        return File(parts, problem=f"It is too large: the limit is {MAX_FILE_MB} MB.")
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy:
        try:
            with archive.open(member) as content:
                shutil.copyfileobj(content, copy)
        except Exception as error:
            if getattr(error, "errno", None) == errno.ENOSPC:  # no fault of the student's
                raise
            return File(parts, problem=f"The zip is damaged or has a password ({type(error).__name__}).")
    return File(parts, Path(copy.name))


def with_zips_opened(files: list[File], scratch: Path, room: Room, depth: int = 0) -> Iterator[File]:
    for file in files:
        if file.suffix != ".zip" or not file.path or not file.path.is_file():
            yield file
            continue
        try:
            if depth == MAX_ZIPS:
                raise Unreadable(f"It is a zip inside {MAX_ZIPS} others.")
            inside = unpacked(file.path, scratch, room)
        except Unreadable as error:
            yield File(file.parts, problem=str(error))
        else:
            inside = [replace(inner, parts=file.parts + inner.parts) for inner in inside]
            yield from with_zips_opened(inside, scratch, room, depth + 1)
