"""The exercises' checks as students get them: cases and results, with no model answer."""

import importlib
from collections.abc import Sequence
from pathlib import Path

from classroom.marking.answer_key import students_check, students_file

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
KEY_WRITERS = ["answer_key.py", "cases.py"]
EMPTIED = {
    "classroom/marking/__init__.py": b'"""Checks an answer against stored numbers."""\n',
    "throw_sim/exercise/hidden.py": b'"""Class grading adds cases here."""\n\nLOOPS: list = []\n',
}


def files(lectures: Sequence[int]) -> dict[str, bytes]:
    """By their paths in the zip."""
    from throw_sim.exercise.gradient import GRADIENT  # which compiles the simulator, so only when needed

    paths = [path for pattern in SOURCES for path in ROOT.glob(pattern) if path.name not in KEY_WRITERS]
    found = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths} | EMPTIED
    found["throw_sim/exercise/gradient.py"] = students_check("GRADIENT", GRADIENT).encode()
    for name in exercises.names():
        path = f"lectures/exercises/{name}.py"
        exercise = importlib.import_module(f"lectures.exercises.{name}").EXERCISE
        if path not in found and exercise.lecture in lectures:
            found[path] = students_file(exercise).encode()
    return found
