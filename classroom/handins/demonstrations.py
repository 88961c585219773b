"""A lecture's unchanged demonstrations need not run, unless the student's code reads a name that they set."""

import ast
import dis
import re
import warnings
from types import CodeType

from .assignment import bare_code, words
from .read import statements_of


def spared(cells: list[str], given: set[str]) -> set[int]:
    """The numbers of the cells to pass over. `given` has the lecture's own cells, as `bare_code` has them."""
    demonstrations, definitions, read = set(), set(), set()
    for number, cell in enumerate(cells):
        if bare_code(cell) not in given:
            read |= global_names(cell)
        elif all(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in statements_of(cell)):
            definitions.add(number)
        else:
            demonstrations.add(number)
    assigned = {number: global_names(cells[number], assigned=True) for number in demonstrations | definitions}
    while called := {number for number in definitions if assigned[number] & read}:
        definitions -= called
        for number in called:
            read |= global_names(cells[number])
    return set() if any(assigned[number] & read for number in demonstrations) else demonstrations


def global_names(cell: str, assigned: bool = False) -> set[str]:
    """The globals that a cell reads, or assigns. If it is not plain Python, any word could be one."""
    if re.search(r"\b(get_ipython|eval|exec|globals)\(", cell):  # code in a string, as in an exported %%time
        return words(cell.replace("\\n", " "))
    try:
        with warnings.catch_warnings(action="ignore"):
            blocks = [compile(cell, "cell", "exec")]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return words(cell)
    wanted = ("STORE_NAME", "STORE_GLOBAL") if assigned else ("LOAD_NAME", "LOAD_GLOBAL")
    names = set()
    for block in blocks:
        blocks += [constant for constant in block.co_consts if isinstance(constant, CodeType)]
        names |= {step.argval for step in dis.get_instructions(block) if step.opname in wanted}
    return names
