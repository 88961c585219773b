"""The exercises' checks as students get them: cases and results, with no model answer."""

import importlib
import pickle
from collections.abc import Sequence
from pathlib import Path

from classroom.marking import Exercise

from . import exercises

ROOT = Path(__file__).parent.parent
SOURCES = [
    "classroom/marking/*.py",
    "lectures/callers.py",
    "lectures/checks.py",
    "lectures/exercises/__init__.py",
    "throw_sim/exercise/*.py",
]
AS_NUMBERS = '''"""The numbers that an answer is checked against."""

import pickle

EXERCISE = pickle.loads({!r})
'''


def students_file(exercise: Exercise) -> bytes:
    return AS_NUMBERS.format(pickle.dumps(exercise.for_students())).encode()


def files(lectures: Sequence[int]) -> dict[str, bytes]:
    """By their paths in the zip."""
    paths = [path for pattern in SOURCES for path in ROOT.glob(pattern)]
    found = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}
    for name in exercises.names():
        exercise = importlib.import_module(f"lectures.exercises.{name}").EXERCISE
        if name == "cup":  # the simulator has it too
            found["throw_sim/exercise/answer_key.py"] = students_file(exercise)
        if exercise.lecture in lectures:
            found[f"lectures/exercises/{name}.py"] = students_file(exercise)
    return found
