"""An exercise as class grading sees it: which files name it, and what its lecture already holds."""

import ast
import importlib
import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from ..marking import Exercise
from .read import code_sources, statements, statements_of


def words(source: str) -> set[str]:
    return set(re.findall(r"\w+", source))


def bare_code(cell: str) -> str:
    """Without its comments and spacing."""
    return " ".join(re.sub("#.*", "", cell).split())


def calls_check(exercise: Exercise, cell: str) -> bool:
    return bool(re.search(rf"^[^#\n]*\b{exercise.call_name}\s*\(", cell, re.M))


@dataclass(eq=False)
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
    def cells(self) -> list[str]:
        return code_sources(self.lectures[self.exercise.lecture])

    @property
    def imports(self) -> list[str]:
        """The lecture's import statements, which can be run once for the whole class."""
        return [statement for cell in self.cells for statement in imports_in(cell)]

    @cached_property
    def given(self) -> set[str]:
        # Colab's scripts have no cells.
        return self.bare_cells([part for cell in self.cells for part in [cell, *statements(cell)]])

    def bare_cells(self, cells: list[str]) -> set[str]:
        """Of a lecture's own code, but for the cells that set up or check."""
        plain = [cell for cell in cells if not imports_in(cell) and not calls_check(self.exercise, cell)]
        return set(map(bare_code, plain))


@lru_cache
def imports_in(cell: str) -> list[str]:
    return [
        ast.unparse(node) for node in statements_of(cell) if isinstance(node, ast.Import | ast.ImportFrom)
    ]


@cache
def lecture_words(path: Path) -> set[str]:
    return words("\n".join(code_sources(path)))
