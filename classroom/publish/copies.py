"""Working copies, and how corrections reach them.

An untouched copy is refreshed. An edited one is never changed: the new version is written beside it,
with the edits carried over. A stamp in each copy's metadata says what it was when it was written.
"""

import copy
import glob
import re
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ..files import write_whole
from .masters import EditionError, checksum, file_bytes, read, tags

NOTE = "*This is a corrected version of the lecture, with your work carried over. Carry on in this copy.*"
ORIGINAL_ID = re.compile(r"cell-\d+")  # of the lecture's own cells, in a copy that has no stamp


def content(notebook: NotebookNode) -> str:
    """Running a notebook is no edit, and nor is the empty cell that Jupyter adds at the end."""
    cells = [cell for cell in notebook.cells if cell.source.strip()]
    return checksum(
        *((cell.cell_type, cell.source, tags(cell), cell.metadata.get("slideshow")) for cell in cells)
    )


def opened(path: Path) -> NotebookNode | None:
    try:
        return read(path)
    except EditionError:
        return None


def stamp_of(notebook: NotebookNode | None) -> dict:
    return notebook.metadata.get("copy", {}) if notebook else {}


def is_untouched(notebook: NotebookNode | None) -> bool:
    return notebook is not None and stamp_of(notebook).get("written") == content(notebook)


def is_replaceable(notebook: NotebookNode | None, others: set[str]) -> bool:
    """It is untouched, and any work that was carried into it still stands where it came from."""
    stamp = stamp_of(notebook)
    return is_untouched(notebook) and (stamp["written"] == stamp["of"] or set(stamp["absorbed"]) <= others)


def versions(path: Path) -> dict[int, Path]:
    """The copies of one lecture: NAME.ipynb, NAME.v2.ipynb, and so on."""
    later = path.parent.glob(f"{glob.escape(path.stem)}.v*.ipynb")
    numbered = {int(found[1]): other for other in later if (found := re.search(r"\.v(\d+)$", other.stem))}
    return numbered | ({1: path} if path.exists() else {})


def functions_in(cell: NotebookNode) -> set[str]:
    return set(re.findall(r"^def (\w+)", cell.source, re.M)) if cell.cell_type == "code" else set()


def carry_over(old: NotebookNode, new: NotebookNode) -> None:
    """Into `new` go the answers, the cells that were added, and edits to cells that were not corrected."""
    originals = stamp_of(old).get("cells", {})
    places = {checksum(cell.source): cell for cell in new.cells}
    exercises = [(functions_in(cell), cell) for cell in new.cells if "exercise" in tags(cell)]
    added: list[NotebookNode] = []
    for cell in old.cells:
        original = originals.get(cell.get("id"))
        own = not original and not ORIGINAL_ID.fullmatch(cell.get("id", ""))
        blank = next((place for names, place in exercises if names & functions_in(cell)), None)
        place = blank if "exercise" in tags(cell) and blank else places.get(original or checksum(cell.source))
        if place is not None and not own:
            if checksum(cell.source) != original and place.source != cell.source:
                place.source = cell.source
                place.update({"outputs": [], "execution_count": None} if place.cell_type == "code" else {})
            at = next(n for n, other in enumerate(new.cells) if other is place)
            after_answer = [mine for mine in added if blank and functions_in(mine) & functions_in(blank)]
            new.cells[at : at + 1] = [
                *(mine for mine in added if mine not in after_answer),
                place,
                *after_answer,
            ]
            added = []
        elif own and cell.source.strip():
            added.append(cell)
    new.cells += added


def bring_up_to_date(path: Path, edition: NotebookNode, earlier: Path | None = None) -> str:
    """Returns what was done, if anything. Before the first copy, answers may stand in `earlier`."""
    paths = versions(path)
    copies = {number: opened(other) for number, other in paths.items()}
    version, new = content(edition), copy.deepcopy(edition)
    if any(stamp_of(notebook).get("of") == version for notebook in copies.values()):
        return ""
    new.metadata["copy"] = {"of": version, "cells": {cell.id: checksum(cell.source) for cell in new.cells}}
    contents = {number: content(notebook) for number, notebook in copies.items() if notebook}
    absorbed = {done for notebook in copies.values() for done in stamp_of(notebook).get("absorbed", [])}
    fresh_work = [n for n in contents if not is_untouched(copies[n]) and contents[n] not in absorbed]
    newest = max(fresh_work, key=lambda n: paths[n].stat().st_mtime_ns, default=max(contents, default=0))
    donor = paths.get(newest, earlier)
    if donor and (old := opened(donor)):
        carry_over(old, new)
        absorbed |= set() if is_untouched(old) else {content(old)}
    if carried := content(new) != version:
        new.cells.insert(0, new_markdown_cell(NOTE, id="cell-0"))
    new.metadata["copy"].update(written=content(new), absorbed=sorted(absorbed))
    latest = max(paths, default=0)
    if is_replaceable(copies.get(latest), set(contents.values())):
        target, done = paths[latest], "refreshed"
    else:
        target, done = path.with_stem(f"{path.stem}.v{latest + 1}") if latest else path, "written"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(target, file_bytes(new))
    whence = f", with your work from {donor}, which is unchanged" if carried and donor != target else ""
    return f"{done}: {target}{whence}"
