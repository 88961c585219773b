"""A lecture's unchanged demonstrations need not run, unless the student's code reads a name that they set."""

import ast
import re
import symtable

from .assignment import words
from .read import statements_of


def spared(cells: list[str], given: set[str]) -> set[int]:
    """The numbers of the cells to pass over. `given` holds the lecture's own statements."""
    demonstrations, definitions, read = set(), set(), set()
    for number, cell in enumerate(cells):
        statements = statements_of(cell)
        if not statements or not all(is_given(statement, given) for statement in statements):
            read |= global_names(cell)
        elif all(isinstance(statement, ast.FunctionDef | ast.ClassDef) for statement in statements):
            definitions.add(number)
        else:
            demonstrations.add(number)
    assigned = {number: global_names(cells[number], assigned=True) for number in demonstrations | definitions}
    while called := {number for number in definitions if assigned[number] & read}:
        definitions -= called
        for number in called:
            read |= global_names(cells[number])
    return set() if any(assigned[number] & read for number in demonstrations) else demonstrations


def is_given(statement: ast.stmt, given: set[str]) -> bool:
    try:
        return ast.dump(statement) in given
    except (RecursionError, ValueError):
        return False


def global_names(cell: str, assigned: bool = False) -> set[str]:
    """The globals that a cell reads, or assigns. If it is not plain Python, any word could be one."""
    if re.search(r"\b(get_ipython|eval|exec|globals)\(", cell):  # code in a string, as in an exported %%time
        return words(cell.replace("\\n", " "))
    try:
        tables = [symtable.symtable(cell, "cell", "exec")]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return words(cell)
    names = set()
    for table in tables:
        tables += table.get_children()
        for symbol in table.get_symbols():
            if symbol.is_global() and (symbol.is_assigned() if assigned else symbol.is_referenced()):
                names.add(symbol.get_name())
    return names
