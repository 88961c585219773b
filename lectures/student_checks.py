"""The exercises' checks as students get them: cases and results, with no model answer."""

import importlib
from collections.abc import Sequence
from pathlib import Path

from classroom.marking.answer_key import students_file

from . import exercises

ROOT = Path(__file__).parent.parent
SOURCES = [
    "classroom/marking/*.py",
    "lectures/callers.py",
    "lectures/checks.py",
    "lectures/exercises/__init__.py",
    "lectures/exercises/cup.py",
    "throw_sim/exercise/*.py",
]
NO_HIDDEN_CASES = b'"""Class grading adds cases here."""\n\nBATCHES: list = []\nLOOPS: list = []\n'


def files(lectures: Sequence[int]) -> dict[str, bytes]:
    """By their paths in the zip."""
    paths = [path for pattern in SOURCES for path in ROOT.glob(pattern)]
    found = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}
    for name in exercises.names():
        exercise = importlib.import_module(f"lectures.exercises.{name}").EXERCISE
        if (path := f"lectures/exercises/{name}.py") not in found and exercise.lecture in lectures:
            found[path] = students_file(exercise).encode()
    return found | {"throw_sim/exercise/hidden.py": NO_HIDDEN_CASES}
