"""Everything in the students' zip but the notebooks. No model answer goes into it."""

import importlib
from pathlib import Path

from classroom.marking.answer_key import students_file

from . import exercises

ROOT = Path(__file__).parent.parent
# No glob beside the notebooks, where a lecturer's exported solution could be lying.
SOURCES = [
    "pyproject.toml",
    *(f"lectures/{module}.py" for module in ["__init__", "__main__", "checks", "commands", "for_students"]),
    *(f"lectures/exercises/{module}.py" for module in ["__init__", "cup"]),
    "lectures/kit/**/*.py",
    "throw_sim/**/*.py",
    "classroom/**/*.py",
]
NO_HIDDEN_CASES = b'"""Class grading adds cases here."""\n\nBATCHES: list = []\nLOOPS: list = []\n'


def files() -> dict[str, bytes]:
    paths = [
        path for pattern in SOURCES for path in ROOT.glob(pattern) if ".ipynb_checkpoints" not in path.parts
    ]
    keys = {
        f"lectures/exercises/{name}.py": students_file(
            importlib.import_module(f"lectures.exercises.{name}").EXERCISE
        ).encode()
        for name in exercises.names()
        if ROOT / f"lectures/exercises/{name}.py" not in paths
    }
    return (
        {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}
        | keys
        | {
            "throw_sim/exercise/hidden.py": NO_HIDDEN_CASES,
            "Makefile": (ROOT / "lab.mk").read_bytes(),
            "README.md": (ROOT / "docs/for_students.md").read_bytes(),
            "requirements.txt": (ROOT / "requirements.txt")
            .read_bytes()
            .partition(b"\n# Only the lecturer")[0],
        }
    )
