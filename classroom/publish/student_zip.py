"""The zip that students get."""

import io
import time
import zipfile
from collections.abc import Mapping
from pathlib import Path

from ..files import write_whole


def build(path: Path, folder: str, files: Mapping[str, bytes]) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in sorted(files.items()):
            # Dated now: Python would not notice a correction to a file of the same date and size.
            entry = zipfile.ZipInfo(f"{folder}/{name}", time.localtime()[:6])
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content.getvalue())
