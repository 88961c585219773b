"""An exercise as class grading sees it: which files name it, and what its lecture already holds."""

import ast
import importlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from ..marking import Exercise
from .read import code_cells, statements_of

IMPORTS = (ast.Import, ast.ImportFrom)


def words(source: str) -> set[str]:
    return set(re.findall(r"\w+", source))


def calls_check(exercise: Exercise, cell: str) -> bool:
    return bool(re.search(rf"^[^#\n]*\b{exercise.call_name}\s*\(", cell, re.M))


@dataclass
class Assignment:
    module: str  # where its EXERCISE is
    lectures: dict[int, Path]  # the whole course's, by number

    @cached_property
    def exercise(self) -> Exercise:
        return importlib.import_module(self.module).EXERCISE.for_lecturer()

    @cached_property
    def own_functions(self) -> set[str]:
        """Those that no other lecture has: a `train` could belong to any of them."""
        names = set(self.exercise.functions)
        for number, path in self.lectures.items():
            if number != self.exercise.lecture:
                names -= lecture_words(path)
        return names

    def is_named_in(self, code: str, its_words: set[str]) -> bool:
        if self.own_functions & its_words:
            return True
        return self.exercise.call_name in its_words and calls_check(self.exercise, code)

    @cached_property
    def cells(self) -> Sequence[list[ast.stmt]]:
        return [statements_of(cell) for cell in code_cells(self.lectures[self.exercise.lecture])]

    @property
    def imports(self) -> list[str]:
        """The lecture's import statements, which can be run once for the whole class."""
        return [ast.unparse(node) for cell in self.cells for node in cell if isinstance(node, IMPORTS)]

    @cached_property
    def given(self) -> set[str]:
        """The statements of the lecture's own cells, but for those that import or check."""
        statements = set()
        for cell in self.cells:
            if not any(isinstance(node, IMPORTS) for node in cell):
                statements |= {
                    ast.dump(node) for node in cell if not calls_check(self.exercise, ast.unparse(node))
                }
        return statements


@cache
def lecture_words(path: Path) -> set[str]:
    return words("\n".join(code_cells(path)))
