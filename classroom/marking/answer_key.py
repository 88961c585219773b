"""The students' form of an exercise file: its cases and its key as numbers, with no model answer."""

import importlib
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from .cases import Cases
from .exercise import Check, Exercise
from .report import Mistake

KEPT = ["function", "cases", "points", "name", "tolerance", "keeps_inputs"]
STUDENTS_FILE = '''"""The numbers that this exercise is checked against."""

from classroom.marking.answer_key import from_json

EXERCISE = from_json({!r})
'''


def students_file(exercise: Exercise) -> str:
    checks = []
    for check in exercise.checks:
        if type(check) is not Cases:
            raise TypeError(f"{exercise.name}: only a `Cases` check can be given to students as numbers")
        key = [
            ([(mistake.name, mistake.advice) for mistake in slips], results) for slips, results in check.key
        ]
        caller = check.caller.__module__, check.caller.__name__
        checks.append({name: getattr(check, name) for name in KEPT} | {"key": key, "caller": caller})
    return STUDENTS_FILE.format(json.dumps(vars(exercise) | {"checks": checks}, default=array_to_json))


def array_to_json(array: np.ndarray) -> dict[str, Any]:
    return {"array": array.tolist()}


def from_json(text: str) -> Exercise:
    fields = json.loads(
        text, object_hook=lambda found: np.array(found["array"]) if [*found] == ["array"] else found
    )
    checks: Sequence[Check] = [check_from(**check) for check in fields.pop("checks")]
    return Exercise(checks=checks, **fields)


def check_from(key: list, caller: tuple[str, str], **fields: Any) -> Cases:
    given_key = [([Mistake(*mistake) for mistake in slips], results) for slips, results in key]
    return Cases(given_key=given_key, caller=getattr(importlib.import_module(caller[0]), caller[1]), **fields)
