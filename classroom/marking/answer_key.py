"""Write a check as numbers, for `stored.py` to read. Students do not get this file."""

import dataclasses
import json
from typing import Any

import numpy as np

from .cases import Cases
from .exercise import Check, Exercise
from .keyed import Keyed

STUDENTS_FILE = '''"""The numbers that an answer is checked against."""

from classroom.marking import stored

{name} = stored.{reader}({text!r})
'''


def students_file(exercise: Exercise) -> str:
    fields = vars(exercise) | {"checks": [numbers_of(check) for check in exercise.checks]}
    return STUDENTS_FILE.format(name="EXERCISE", reader="exercise", text=json.dumps(fields, default=encoded))


def students_check(name: str, check: Check) -> str:
    """A file that defines one check, for an exercise whose other checks are code."""
    return STUDENTS_FILE.format(
        name=name, reader="check", text=json.dumps(numbers_of(check), default=encoded)
    )


def numbers_of(check: Check) -> dict[str, Any]:
    if not isinstance(check, Cases):
        raise TypeError(f"{check.name}: only a `Cases` check can be given to students as numbers")
    fields = {field.name: getattr(check, field.name) for field in dataclasses.fields(Keyed)}
    slips = [([(slip.name, slip.advice) for slip in slips], results) for slips, results in check.key]
    return fields | {"right": check.expected, "slipped": slips}


def encoded(value: Any) -> dict[str, Any]:
    if isinstance(value, np.ndarray):
        return {"array": value.tolist()}
    return {"import": [value.__module__, value.__name__]}
