"""Which cell of a notebook is which of the cells that were handed out. Ids come last, as Colab drops them."""

import re
from dataclasses import dataclass

from nbdime.diffing.generic import compare_strings_approximate
from nbdime.diffing.snakes import compute_snakes_multilevel
from nbformat import NotebookNode as Cell

FUNCTION = re.compile(r"^def (\w+).*(\n+[ \t)#].*)*", re.M)


@dataclass
class Matched:
    """Both are by place among the handed cells."""

    became: dict[int, Cell]  # a deleted cell has no entry
    added_before: list[list[Cell]]  # the last entry is for the notebook's end


def functions(source: str) -> dict[str, str]:
    """Each function's text, by name. A student's cell may not parse, so this goes by the indentation."""
    return {found[1]: found[0].rstrip() for found in FUNCTION.finditer(source)}


def same_text(a: Cell, b: Cell) -> bool:
    return a.cell_type == b.cell_type and a.source == b.source


def same_function(a: Cell, b: Cell) -> bool:
    return a.cell_type == b.cell_type and bool(functions(a.source).keys() & functions(b.source).keys())


def similar_words(a: Cell, b: Cell) -> bool:
    return a.cell_type == b.cell_type and compare_strings_approximate(a.source.split(), b.source.split(), 0.5)


def same_id(a: Cell, b: Cell) -> bool:
    return a.cell_type == b.cell_type and a.id == b.get("id")


def match(handed: list[Cell], cells: list[Cell], added_last: bool) -> Matched:
    """Where cells were both deleted and added, `added_last` puts the added ones after the deleted."""
    tests = [same_id, similar_words, same_function, same_text]  # nbdime tries the last one first
    runs = compute_snakes_multilevel(handed, cells, tests)
    matched = Matched({}, [[] for _ in range(len(handed) + 1)])
    handed_done = cells_done = 0
    for in_handed, in_cells, length in [*runs, (len(handed), len(cells), 0)]:
        place = in_handed if added_last else handed_done
        matched.added_before[place] += cells[cells_done:in_cells]
        for step in range(length):
            matched.became[in_handed + step] = cells[in_cells + step]
        handed_done, cells_done = in_handed + length, in_cells + length
    return matched
