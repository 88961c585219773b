"""An exercise as class grading sees it: how to recognise an answer to it, and which cells to run."""

import ast
import importlib
import re
import symtable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..marking import Exercise
from .read import code_cells, parsed

DEFINITIONS, IMPORTS = (ast.FunctionDef, ast.ClassDef), (ast.Import, ast.ImportFrom)


def statements_of(cell: str) -> list[ast.stmt]:
    return tree.body if (tree := parsed(cell)) else []


def words(source: str) -> set[str]:
    return set(re.findall(r"\w+", source))


@dataclass
class Assignment:
    module: str  # where its EXERCISE is
    master: Path | None = None  # the lecture that holds it

    @cached_property
    def exercise(self) -> Exercise:
        return importlib.import_module(self.module).EXERCISE.for_lecturer()

    @cached_property
    def master_cells(self) -> list[list[ast.stmt]]:
        return [statements_of(cell) for cell in code_cells(self.master)] if self.master else []

    @property
    def imports(self) -> list[str]:
        """The lecture's import statements, which can be run once for the whole class."""
        nodes = [node for cell in self.master_cells for node in cell]
        return [ast.unparse(node) for node in nodes if isinstance(node, IMPORTS)]

    def calls_check(self, cell: str) -> bool:
        return bool(re.search(rf"^[^#\n]*\b{self.exercise.call_name}\s*\(", cell, re.M))

    def effort(self, cells: list[str]) -> int:
        """0 for a file about something else, 1 if the exercise is blank, and 2 if it is answered."""
        first, source = self.exercise.functions[0], "\n".join(cells)
        defined = len(re.findall(rf"\bdef\s+{first}\b|^{first}\s*=|\bimport\b.*\b{first}\b", source, re.M))
        if not defined:
            return int(any(map(self.calls_check, cells)))
        untouched = rf'def {first}\([^)]*\):\s*(""".*?""")?\s*(#[^\n]*\s*)*raise NotImplementedError'
        return 2 if defined > len(re.findall(untouched, source, re.S)) else 1

    @cached_property
    def given(self) -> set[str]:
        """The statements of the lecture's own cells, but for those that set up or check."""
        cells = [cell for cell in self.master_cells if not any(isinstance(node, IMPORTS) for node in cell)]
        return {ast.dump(node) for cell in cells for node in cell if not self.calls_check(ast.unparse(node))}

    def spared(self, cells: list[str]) -> set[int]:
        """Unchanged demonstrations need not run, unless the student's code can reach a name that they set."""
        trees = [statements_of(cell) for cell in cells]
        given = {n for n, tree in enumerate(trees) if tree and {*map(ast.dump, tree)} <= self.given}
        shows = {n for n in given if not all(isinstance(node, DEFINITIONS) for node in trees[n])}
        sets = {n: global_names(cells[n], assigned=True) for n in given}
        reached = {name for n, cell in enumerate(cells) if n not in given for name in global_names(cell)}
        helpers = given - shows
        while called := {n for n in helpers if sets[n] & reached}:
            helpers -= called
            reached.update(*(global_names(cells[n]) for n in called))
        return set() if any(sets[n] & reached for n in shows) else shows


def global_names(cell: str, assigned: bool = False) -> set[str]:
    """The globals that a cell reads, or assigns. If it is not plain Python, any word could be one."""
    if re.search(r"\b(get_ipython|eval|exec|globals)\(", cell):  # code in a string, as in an exported %%time
        return words(cell.replace("\\n", " "))
    try:
        tables, names = [symtable.symtable(cell, "cell", "exec")], set()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return words(cell)
    for table in tables:
        tables += table.get_children()
        symbols = [symbol for symbol in table.get_symbols() if symbol.is_global()]
        names |= {s.get_name() for s in symbols if (s.is_assigned() if assigned else s.is_referenced())}
    return names
