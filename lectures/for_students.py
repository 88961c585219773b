"""The students' zip. It has no model answer, no tool of the lecturer's, and no path where students work."""

import datetime
import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from classroom.files import write_whole
from classroom.publish.copies import stamped
from classroom.publish.editions import edition_of
from classroom.publish.masters import file_bytes

from . import student_checks
from .colab import for_colab
from .unpacking import BUILT, FOLDER

ROOT = Path(__file__).parent.parent
# No glob beside the notebooks, where a lecturer's exported solution could be lying.
SOURCES = [
    "classroom/__init__.py",
    "classroom/environment.py",
    "classroom/files.py",
    "classroom/publish/__init__.py",
    "classroom/publish/copies.py",
    "classroom/publish/masters.py",
    "classroom/publish/merging.py",
    "classroom/publish/notes.py",
    "docs/comparing.md",
    "docs/policies.md",
    "docs/term_project.md",
    "lectures/__init__.py",
    "lectures/__main__.py",
    "lectures/commands.py",
    "lectures/unpacking.py",
    "lectures/kit/**/*.py",
    "throw_sim/__init__.py",
    "throw_sim/[!_]*.py",  # not __main__.py, which grades a class
]


def files(lectures: Sequence[int]) -> dict[str, bytes]:
    """All but the notebooks."""
    paths = [
        path for pattern in SOURCES for path in ROOT.glob(pattern) if ".ipynb_checkpoints" not in path.parts
    ]
    found = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}
    found |= student_checks.files(lectures)
    return found | {
        "README.md": (ROOT / "docs/for_students.md").read_bytes(),
        "Makefile": re.sub(rb"(?m)^TARGETS = .*", b"TARGETS = lab", (ROOT / "Makefile").read_bytes()),
        "requirements.txt": (ROOT / "requirements.txt").read_bytes().partition(b"\n# Only the lecturer")[0],
    }


def build_zip(path: Path, masters: Sequence[Path], address: str = "") -> None:
    contents = files([int(master.name[:2]) for master in masters])
    (style,) = re.findall(r"scienceplots==\S+", contents["requirements.txt"].decode())
    for master in masters:
        edition = edition_of(master, "student")
        contents[f"lectures/originals/{master.name}"] = file_bytes(edition)
        # Stamped, so that it takes corrections if it is brought back into work/.
        on_colab = for_colab(stamped(edition), master.name, FOLDER, address, style)
        contents[f"colab/{master.name}"] = file_bytes(on_colab)
    contents[BUILT] = datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds").encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in sorted(contents.items()):
            # Dated now: Python would not notice a correction to a file of the same date and size.
            archive.writestr(f"{FOLDER}/{name}", data)
    write_whole(path, packed.getvalue())
