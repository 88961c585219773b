"""The students' form of a check: its cases and its key, read from numbers."""

import importlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from .exercise import Exercise
from .keyed import Key, Keyed, Results
from .report import Mistake


@dataclass
class Stored(Keyed):
    right: Results
    slipped: list[tuple[list, Results]]  # the key, with a name and advice for each mistake

    @property
    def expected(self) -> Results:
        return self.right

    @property
    def key(self) -> Key:
        return [([Mistake(*slip) for slip in slips], results) for slips, results in self.slipped]


def decoded(found: dict[str, Any]) -> Any:
    if list(found) == ["array"]:
        return np.array(found["array"])
    if list(found) == ["import"]:
        module, name = found["import"]
        return getattr(importlib.import_module(module), name)
    return found


def check(text: str) -> Stored:
    return Stored(**json.loads(text, object_hook=decoded))


def exercise(text: str) -> Exercise:
    fields = json.loads(text, object_hook=decoded)
    checks = [Stored(**numbers) for numbers in fields.pop("checks")]
    return Exercise(checks=checks, **fields)
