"""Working copies, and how corrections reach them.

There is one copy of each lecture, and it is updated in place. It carries in its own metadata the cells that
it was handed, so one write changes both, and a copy that was restored or has travelled still merges rightly.
"""

import copy
import glob
import itertools
import re
from pathlib import Path

import nbformat.reader
from nbformat import NotebookNode
from nbformat.v4 import new_output

from ..files import write_whole
from . import correction_notes
from .masters import checksum, code_cells, file_bytes, tags

EARLIER = "earlier"  # the folder, beside the copies, where old files are put aside


def fingerprint(cells: list[NotebookNode]) -> str:
    """Running a notebook is no edit, and nor is the empty cell that Jupyter adds at the end."""
    cells = [cell for cell in cells if cell.source.strip()]
    return checksum(
        *((cell.cell_type, cell.source, tags(cell), cell.metadata.get("slideshow")) for cell in cells)
    )


def stamped(lecture: NotebookNode) -> NotebookNode:
    """A new working copy. It shows that it has not been run, and whose results it holds."""
    notebook = copy.deepcopy(lecture)
    whose = "the lecturer's run"
    for cell in code_cells(notebook):
        if "exercise" in tags(cell):
            whose = "the lecturer's run, with the model answer"
        for part in [cell, *cell.outputs]:
            if "execution_count" in part:
                part.execution_count = None
        if cell.outputs:
            label = f"*Stored from {whose}. You have not run this cell yet.*"
            cell.outputs.insert(0, new_output("display_data", {"text/markdown": label}))
    handed = [{key: cell[key] for key in ["id", "cell_type", "source", "metadata"]} for cell in lecture.cells]
    notebook.metadata["copy"] = nbformat.from_dict({"of": fingerprint(lecture.cells), "handed": handed})
    return notebook


def opened(path: Path) -> NotebookNode | None:
    """None if it is missing or damaged. Editors bend the format's rules, so readable cells are enough."""
    try:
        notebook = nbformat.reader.reads(path.read_text(encoding="utf-8-sig"))
        for cell in notebook.cells:
            cell.source = cell.source.replace("\r\n", "\n")  # an editor's line endings are no edit
        fingerprint(notebook.cells)
    except (FileNotFoundError, ValueError, AttributeError, LookupError, TypeError, nbformat.ValidationError):
        return None
    return notebook


def handed_cells(stamp: dict) -> list[NotebookNode] | None:
    """None if the stamp lacks them, or if they were changed, as by a search and replace in the whole file."""
    try:
        return stamp["handed"] if fingerprint(stamp["handed"]) == stamp["of"] else None
    except (KeyError, AttributeError, TypeError):
        return None


def put_aside(path: Path) -> Path:
    """Copies it to the first free number, unless it is there already."""
    content, folder = path.read_bytes(), path.parent / EARLIER
    for number in itertools.count(1):
        kept = folder / f"{path.stem}.{number}.ipynb"
        if not kept.exists():
            write_whole(kept, content)
        if kept.read_bytes() == content:
            break
    return kept


def put_numbered_copies_aside(path: Path) -> None:
    """An earlier release wrote corrections beside a copy, as NAME.v2.ipynb and so on."""
    for other in path.parent.glob(f"{glob.escape(path.stem)}.v*.ipynb"):
        if re.search(r"\.v\d+$", other.stem):
            put_aside(other)
            other.unlink()


def start_afresh(path: Path, lecture: NotebookNode) -> str:
    """A new copy, whatever the old one holds. Returns what was done."""
    content, done = file_bytes(stamped(lecture)), f"written: {path}"
    put_numbered_copies_aside(path)
    if path.exists() and path.read_bytes() != content:
        done += f". The old file is {put_aside(path)}"
    write_whole(path, content)
    return done


def replace(path: Path, lecture: NotebookNode, untouched: bool, reason: str) -> str:
    """Where there is nothing to merge against: a new copy, which says where the earlier work is."""
    notebook = stamped(lecture)
    done = f"{'refreshed' if untouched else 'written'}: {path}"
    put_numbered_copies_aside(path)
    if path.exists() and not untouched:
        put_aside(path)
    # All of them, since a run that was cut short may have moved some.
    if earlier := sorted(path.parent.glob(f"{EARLIER}/{glob.escape(path.stem)}.*.ipynb")):
        notebook.cells.insert(0, correction_notes.not_carried_over(reason, earlier))
        done = f"new copy: {path}. Your earlier work is NOT in it, as {reason}. It is kept in:"
        done += "".join(f"\n    {kept}" for kept in earlier)
    write_whole(path, file_bytes(notebook))
    return done


def correct(path: Path, mine: NotebookNode, handed: list[NotebookNode], lecture: NotebookNode) -> str:
    from .merging import merge  # only now, as most runs have nothing to merge

    notebook = stamped(lecture)
    notebook.metadata = mine.metadata | {"copy": notebook.metadata["copy"]}
    notebook.cells, changes = merge(handed, mine.cells, notebook.cells)
    advice = "Your edits to this copy are still in it."
    if waiting := sum(map(correction_notes.is_correction, notebook.cells)):
        advice += f' Look for the notes headed "Correction" ({waiting} in all).'
    earlier = put_aside(path)
    if changes:
        notebook.cells.insert(0, correction_notes.what_changed(changes, advice, earlier))
    write_whole(path, file_bytes(notebook))
    return f"corrected: {path}. {advice} The old file is {earlier}"


def bring_up_to_date(path: Path, lecture: NotebookNode) -> str:
    """Returns what was done, if anything."""
    mine = opened(path)
    if mine is None:
        reason = "your copy was damaged" if path.exists() else "your copy was no longer here"
        return replace(path, lecture, False, reason)
    stamp = mine.metadata.get("copy", {})
    latest = fingerprint(lecture.cells)
    if "handed" in stamp and stamp.get("of") == latest:
        return ""
    untouched = fingerprint(mine.cells) in (stamp.get("of"), latest)
    handed = handed_cells(stamp)
    if handed is None:
        return replace(path, lecture, untouched, "your copy does not record the lecture that it started from")
    if untouched:
        write_whole(path, file_bytes(stamped(lecture)))
        return f"refreshed: {path}"
    if mine.metadata.get("edition") != lecture.metadata.get("edition"):  # a merge could show the solutions
        return replace(path, lecture, False, "your copy was of another edition")
    return correct(path, mine, handed, lecture)
