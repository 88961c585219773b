"""What goes into the students' zip. No model answer does, and no file that a student could have worked in."""

import re
from collections.abc import Sequence
from pathlib import Path

from classroom.publish import student_zip
from classroom.publish.colab import for_colab
from classroom.publish.editions import edition_of
from classroom.publish.masters import file_bytes

from . import student_checks
from .unpacking import FOLDER

ROOT = Path(__file__).parent.parent
# No glob beside the notebooks, where a lecturer's exported solution could be lying.
SOURCES = [
    "pyproject.toml",
    "Makefile",
    *(f"lectures/{module}.py" for module in ["__init__", "__main__", "commands", "unpacking"]),
    *(f"lectures/{module}.py" for module in ["for_students", "grading", "student_checks"]),
    "lectures/kit/**/*.py",
    "throw_sim/**/*.py",
    "classroom/**/*.py",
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
        "requirements.txt": (ROOT / "requirements.txt").read_bytes().partition(b"\n# Only the lecturer")[0],
    }


def build_zip(path: Path, masters: Sequence[Path], address: str = "") -> None:
    contents = files([int(master.name[:2]) for master in masters])
    (style,) = re.findall(r"scienceplots==\S+", contents["requirements.txt"].decode())
    for master in masters:
        edition = edition_of(master, "student")
        contents[f"lectures/originals/{master.name}"] = file_bytes(edition)
        contents[f"colab/{master.name}"] = file_bytes(for_colab(edition, master.name, FOLDER, address, style))
    student_zip.build(path, FOLDER, contents)
