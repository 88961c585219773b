"""A three-way merge of the cells that were handed out, the student's, and the corrected ones.

nbdime matches the cells up, and merges the lines of a cell that both sides changed. Its `merge_notebooks`
is not used: that writes conflict markers into code, and finds other conflicts with git than without.
"""

import ast
import copy
import uuid
from dataclasses import dataclass

from nbdime import apply_decisions, decide_merge
from nbformat import NotebookNode as Cell

from . import notes
from .masters import tags
from .matching import functions, match, similar_words


@dataclass
class Typed:
    cells: list[Cell]
    functions: set[str]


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
    """The code cells, and the functions, that are not as they were handed."""
    given_cells = {old.source for old in handed}
    given_functions = {text for old in handed for text in functions(old.source).values()}
    own = [cell for cell in cells if cell.cell_type == "code" and cell.source not in given_cells]
    names = {
        name for cell in own for name, text in functions(cell.source).items() if text not in given_functions
    }
    return Typed(own, names)


def hides_an_answer(was: str, new: Cell, typed: Typed) -> bool:
    """Whether a correction brings in something that the student has already written somewhere else."""
    if new.cell_type != "code":
        return False
    if names := set(functions(new.source)):
        return bool(names.difference(functions(was)) & typed.functions)
    is_new_blank = not was and "raise NotImplementedError" in new.source
    return is_new_blank and any(similar_words(new, cell) for cell in typed.cells)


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
        return [notes.correction(was, ""), mine] if mine and mine.source != old.source else []
    merged = None
    if mine and not hides_an_answer(old.source, new, typed):
        merged = merge_cell(old, mine, new, behind=bool(shown))
    if new.source != old.source:
        return [merged] if merged else [notes.correction(was, new.source), *kept]
    if merged:
        kept = [merged]
    return [shown, *kept] if shown else kept


def take_out_corrections(handed: list[Cell], cells: list[Cell]) -> tuple[list[Cell], dict[int, Cell]]:
    """The student's cells; and the corrections shown earlier that are still there unedited, by place."""
    rest, shown = list(cells), {}
    for place, old in enumerate(handed):
        for cell in filter(notes.is_correction, rest):
            if cell.source == notes.correction(cell.metadata.was, old.source).source:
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
) -> tuple[list[Cell], list[notes.Change]]:
    """The merged cells, and what the lecturer changed."""
    cells, shown = take_out_corrections(handed, cells)
    # The student's own cells go last, so that a correction stands above whatever replaced its cell.
    student = match(handed, cells, added_last=True)
    lecturer = match(handed, corrected, added_last=False)
    typed = what_was_typed(handed, cells)

    merged, changes = [], []
    for place in range(len(handed) + 1):
        merged += student.added_before[place]
        for added in lecturer.added_before[place]:
            changes.append(("", added.source))
            if hides_an_answer("", added, typed):
                merged.append(notes.correction("", added.source))
            else:
                merged.append(copy.deepcopy(added))
        if place < len(handed):
            old, new = handed[place], lecturer.became.get(place)
            merged += in_place_of(old, student.became.get(place), new, shown.get(place), typed)
            if new is None or new.source != old.source:
                changes.append((old.source, new.source if new else ""))
    give_unique_ids(merged)
    return merged, changes
