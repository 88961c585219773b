"""Unpack zips into the scratch folder, within limits."""

import contextlib
import errno
import os
import tempfile
import time
import zipfile
import zlib
from pathlib import Path

from .read import Unreadable

DOWNLOAD_LIMITS, STUDENT_LIMITS = (20_000, 500_000), (500, 20_000)  # unpacked MB, and files
MAX_DEPTH = 3
CLUTTER = {"__MACOSX", "__pycache__", ".ipynb_checkpoints", ".git", ".venv", "venv", ".DS_Store", "Thumbs.db"}


def is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith("._")


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def unpack(path: Path, scratch: Path, limits: tuple[int, int]) -> Path:
    """A new folder with the zip's files. `extract` makes no links, and keeps every path inside it."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                member.filename = member.filename.replace("\\", "/")
            members = [m for m in archive.infolist() if not any(map(is_clutter, m.filename.split("/")))]
            megabytes, files = limits
            if sum(member.file_size for member in members) > megabytes * 10**6 or len(members) > files:
                raise Unreadable(
                    f"The zip unpacks to more than the limit of {megabytes:,} MB or {files:,} files."
                )
            for member in members:
                written = archive.extract(member, folder)
                with contextlib.suppress(OverflowError, OSError):  # the latest of several files counts
                    os.utime(written, (time.mktime((*member.date_time, 0, 0, -1)),) * 2)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        NotADirectoryError,
        FileExistsError,
    ) as error:
        raise Unreadable(f"The zip is damaged or has a password ({type(error).__name__}).") from None
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        raise Unreadable("A file in the zip has too long a name.") from None
    return folder
