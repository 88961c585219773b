"""A three-way merge of the cells that were handed out, the student's, and the corrected ones.

nbdime matches the cells up, and merges the lines of a cell that both sides changed. Its `merge_notebooks`
is not used: that writes conflict markers into code, and finds other conflicts with git than without.
"""

import ast
import copy
import itertools
import re
import uuid
from dataclasses import dataclass

from nbdime import apply_decisions, decide_merge
from nbdime.diffing.generic import compare_strings_approximate
from nbdime.diffing.snakes import compute_snakes_multilevel
from nbformat import NotebookNode as Cell

from . import correction_notes
from .masters import tags

FUNCTION = re.compile(r"^def (\w+).*(\n+[ \t)#].*)*", re.M)
BLANK = "raise NotImplementedError"


@dataclass
class Typed:
    """Of the student's code: the cells and functions that are not as they were handed, and all its words."""

    cells: list[Cell]
    functions: set[str]
    words: set[str]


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


def match(
    handed: list[Cell], cells: list[Cell], added_last: bool
) -> tuple[dict[int, Cell], list[list[Cell]]]:
    """By place among the handed cells: what each became, and the cells added before it or at the end.

    Where cells were both deleted and added, `added_last` puts the added ones after the deleted.
    """
    tests = [same_id, similar_words, same_function, same_text]  # tried from the last, as Colab drops ids
    runs = compute_snakes_multilevel(handed, cells, tests)
    became = {}
    added_before: list[list[Cell]] = [[] for _ in range(len(handed) + 1)]
    handed_done = cells_done = 0
    for in_handed, in_cells, length in [*runs, (len(handed), len(cells), 0)]:
        added_before[in_handed if added_last else handed_done] += cells[cells_done:in_cells]
        for step in range(length):
            became[in_handed + step] = cells[in_cells + step]
        handed_done, cells_done = in_handed + length, in_cells + length
    return became, added_before


def is_python(source: str) -> bool:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError):
        return False
    return True


def merge_lines(old: Cell, mine: Cell, new: Cell) -> str | None:
    """The cell's text with both sides' changes, or None in a conflict."""
    if "exercise" in tags(old):  # a corrected signature would break the answer under it
        return None
    old_lines, my_lines, new_lines = (cell.source.split("\n") for cell in (old, mine, new))
    decisions = decide_merge(old_lines, my_lines, new_lines)
    # Stricter than nbdime, which lets a corrected line come back where the student has deleted it.
    if any(decision.conflict or (decision.local_diff and decision.remote_diff) for decision in decisions):
        return None
    source = "\n".join(apply_decisions(old_lines, decisions))
    if mine.cell_type == "code" and is_python(mine.source) and not is_python(source):
        return None
    return source


def what_was_typed(handed: list[Cell], cells: list[Cell]) -> Typed:
    given_cells = {old.source for old in handed}
    given_functions = {text for old in handed for text in functions(old.source).values()}
    own = [cell for cell in cells if cell.cell_type == "code" and cell.source not in given_cells]
    names = {
        name for cell in own for name, text in functions(cell.source).items() if text not in given_functions
    }
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    return Typed(own, names, set(re.findall(r"\w+", code)))


def hides_an_answer(was: str, new: Cell, typed: Typed) -> bool:
    """Whether a correction brings in something that the student has already written somewhere else."""
    if new.cell_type != "code":
        return False
    if names := set(functions(new.source)):
        # An answer can be bound in any number of ways, so no blank arrives for a name that is in use.
        taken = typed.words if BLANK in new.source else typed.functions
        return bool(names.difference(functions(was)) & taken)
    return not was and BLANK in new.source and any(similar_words(new, cell) for cell in typed.cells)


def merge_cell(old: Cell, mine: Cell, new: Cell, behind: bool) -> Cell | None:
    """The corrected cell, or None in a conflict. One that is `behind` still lacks an earlier correction."""
    cell = copy.deepcopy(new)
    if new.source in (old.source, mine.source):
        cell = copy.deepcopy(mine)
    elif mine.source != old.source:
        source = None if behind else merge_lines(old, mine, new)
        if source is None:
            return None
        cell.source = source
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        if "attachments" in mine:
            cell.attachments = mine.attachments | new.get("attachments", {})
    my_settings = {key: value for key, value in mine.metadata.items() if value != old.metadata.get(key)}
    cell.metadata = new.metadata | my_settings
    cell.id = new.id
    return cell


def in_place_of(
    old: Cell, mine: Cell | None, new: Cell | None, shown: Cell | None, typed: Typed
) -> list[Cell]:
    """What stands where `old` stood. An earlier correction of it may still be `shown`."""
    was = shown.metadata.was if shown else old.source
    kept = [mine] if mine else []
    if new is None:
        stays = mine and (mine.source != old.source or BLANK in mine.source)
        return [correction_notes.correction(was, ""), *kept] if stays else []
    merged = None
    if mine and not hides_an_answer(old.source, new, typed):
        merged = merge_cell(old, mine, new, behind=bool(shown))
    if new.source != old.source:
        return [merged] if merged else [correction_notes.correction(was, new.source), *kept]
    if merged:
        kept = [merged]
    return [shown, *kept] if shown else kept


def take_out_corrections(handed: list[Cell], cells: list[Cell]) -> tuple[list[Cell], dict[int, Cell]]:
    """The student's cells; and the corrections shown earlier that are still there unedited, by place."""
    rest, shown = list(cells), {}
    for place, old in enumerate(handed):
        for cell in filter(correction_notes.is_correction, rest):
            if cell.source == correction_notes.correction(cell.metadata.was, old.source).source:
                shown[place] = cell
                rest.remove(cell)
                break
    return rest, shown


def give_unique_ids(cells: list[Cell]) -> None:
    seen = set()
    for cell in cells:
        if "id" not in cell or cell.id in seen:
            cell.id = uuid.uuid4().hex[:8]
        seen.add(cell.id)


def merge(
    handed: list[Cell], cells: list[Cell], corrected: list[Cell]
) -> tuple[list[Cell], list[correction_notes.Change]]:
    """The merged cells, and what the lecturer changed."""
    cells, shown = take_out_corrections(handed, cells)
    # The student's own cells go last, so that a correction stands above whatever replaced its cell.
    mine, my_additions = match(handed, cells, added_last=True)
    new, new_additions = match(handed, corrected, added_last=False)
    typed = what_was_typed(handed, cells)
    missing = {old.source: place for place, old in enumerate(handed) if place not in mine}
    moved = {}  # for each cell that the student only moved, by its identity, the place that it came from
    for cell in itertools.chain(*my_additions):
        if cell.source in missing:
            moved[id(cell)] = place = missing.pop(cell.source)
            mine[place] = cell

    def outcome(place: int) -> list[Cell]:
        return in_place_of(handed[place], mine.get(place), new.get(place), shown.get(place), typed)

    merged, changes = [], []
    for place in range(len(handed) + 1):
        for cell in my_additions[place]:
            merged += outcome(moved[id(cell)]) if id(cell) in moved else [cell]
        for added in new_additions[place]:
            changes.append(("", added.source))
            if hides_an_answer("", added, typed):
                merged.append(correction_notes.correction("", added.source))
            else:
                merged.append(copy.deepcopy(added))
        if place < len(handed):
            if place not in moved.values():
                merged += outcome(place)
            now = new[place].source if place in new else ""
            if now != handed[place].source:
                changes.append((handed[place].source, now))
    give_unique_ids(merged)
    return merged, changes
