"""The students' zip. It has no model answer, no tool of the lecturer's, and no path where students work."""

import datetime
import importlib
import io
import pickle
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from classroom import ROOT
from classroom.files import write_whole
from classroom.marking import Exercise
from classroom.publish.editions import edition_of
from classroom.publish.masters import file_bytes
from throw_sim.exercise.answer_key import EXERCISE as CUP

from .. import exercises
from .colab import for_colab
from .unpacking import BUILT, FOLDER

# No glob beside the notebooks, where a lecturer's exported solution could be lying.
SOURCES = [
    "classroom/*.py",
    "classroom/marking/*.py",
    "classroom/publish/__init__.py",
    "classroom/publish/copies.py",
    "classroom/publish/correction_notes.py",
    "classroom/publish/masters.py",
    "classroom/publish/merging.py",
    "docs/comparing.md",
    "docs/policies.md",
    "docs/term_project.md",
    "lectures/__*__.py",
    "lectures/callers.py",
    "lectures/checks.py",
    "lectures/cli/__init__.py",
    "lectures/cli/command_line.py",
    "lectures/cli/for_students.py",
    "lectures/cli/unpacking.py",
    "lectures/exercises/__init__.py",
    "lectures/kit/**/*.py",
    "throw_sim/**/*.py",
]
AS_NUMBERS = '''"""The numbers that an answer is checked against."""

import pickle

EXERCISE = pickle.loads({!r})
'''


def students_file(exercise: Exercise) -> bytes:
    return AS_NUMBERS.format(pickle.dumps(exercise.for_students())).encode()


def files(lectures: Sequence[int]) -> dict[str, bytes]:
    """All but the notebooks."""
    paths = [
        path for pattern in SOURCES for path in ROOT.glob(pattern) if ".ipynb_checkpoints" not in path.parts
    ]
    found = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}
    for module in exercises.modules():
        exercise = importlib.import_module(module).EXERCISE
        if exercise.lecture in lectures:
            found[f"{module.replace('.', '/')}.py"] = students_file(exercise)
    return found | {
        "throw_sim/exercise/answer_key.py": students_file(CUP),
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
        contents[f"colab/{master.name}"] = file_bytes(for_colab(edition, master.name, address, style))
    contents[BUILT] = datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds").encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in sorted(contents.items()):
            # Dated now: Python would not notice a correction to a file of the same date and size.
            archive.writestr(f"{FOLDER}/{name}", data)
    write_whole(path, packed.getvalue())
