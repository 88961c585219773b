"""The student, live, solutions and full editions of a lecture, from its one source."""

import re
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from . import EditionError
from .correction_notes import fenced, folded
from .markers import split
from .masters import read, tags

BLANKS = {
    "SOLUTION": 'raise NotImplementedError("not written yet: replace this line with your code")',
    "LIVE": 'raise NotImplementedError("not written yet: replace this line with the steps above")',
}
# The kinds of marked block that each edition blanks. The full edition is the master, markers and all.
BLANKED = {"student": ["SOLUTION"], "live": ["SOLUTION", "LIVE"], "solutions": []}


def blank(kind: str, lines: list[str]) -> list[str]:
    """A live block keeps its comments, as the lecturer's cues. A solution's would give it away."""
    indent = lines[0].partition("#")[0]
    cues = [line for line in lines[1:-1] if kind == "LIVE" and line.lstrip().startswith("#")]
    return [*(cues or [f"{indent}# Your code goes here."]), indent + BLANKS[kind]]


def checked_runs(cell: NotebookNode) -> list[tuple[str, list[str]]]:
    runs = split(cell.source)
    if "exercise" in tags(cell) and all(kind != "SOLUTION" for kind, _ in runs):
        raise EditionError("it is tagged as an exercise, but has no solution markers")
    if cell.cell_type != "code" and len(runs) > 1:
        raise EditionError("markers belong in code cells")
    return runs


def convert(notebook: NotebookNode, edition: str) -> None:
    # A master that began as a working copy records the cells that it was handed, answers and all.
    notebook.metadata.pop("copy", None)
    typed: dict[int, list[str]] = {}  # each cell's lines for the lecturer to type
    after_exercise = False
    for number, cell in enumerate(notebook.cells):
        try:
            runs = checked_runs(cell)
        except EditionError as error:
            raise EditionError(f"cell {number + 1}: {error}") from None
        if "solution" in tags(cell) and BLANKED.get(edition):
            cell.source = "*The answer is in the lecturer's solutions.*"
        if cell.cell_type != "code" or edition == "full":
            continue
        source = []
        for kind, lines in runs:
            if kind == "LIVE":
                typed.setdefault(number, []).extend(lines[1:-1])
            if kind in BLANKED[edition]:
                source += blank(kind, lines)
            elif kind:
                source += lines[1:-1]  # without the markers
            else:
                source += lines
        cell.source = "\n".join(source)
        if edition == "solutions":
            continue
        if any(kind == "SOLUTION" for kind, _ in runs):
            after_exercise = True
            cell.outputs, cell.execution_count = [], None
            cell.metadata.tags = sorted({*tags(cell), "exercise"})
        elif "uses-answer" in tags(cell) and edition == "student":
            cell.metadata.tags = [*tags(cell), "raises-exception"]  # Run All then goes on to the check
        if after_exercise and "demo" not in tags(cell):
            # Such text comes from the solution: a grade, a learned μ.
            cell.outputs = [output for output in cell.outputs if "image/png" in output.get("data", {})]
    if edition == "live":
        prepare_live(notebook, typed)
    if edition != "full":
        notebook.metadata.edition = edition


def prepare_live(notebook: NotebookNode, typed: dict[int, list[str]]) -> None:
    """No result shows before it is asked for. `typed` has the lines to type, by the number of their cell."""
    cells, answers = [], []
    for number, cell in enumerate(notebook.cells):
        cells.append(cell)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        if cell.cell_type == "markdown" and "result" in tags(cell):
            cell.source = folded("What we found", cell.source)
        if "exercise" in tags(cell):
            answers += re.findall(r"^def (\w+)", cell.source, re.M)
        if "uses-answer" in tags(cell):
            cell.source = f"%%once_answered {' '.join(answers)}\n{cell.source}"
        if number in typed:
            lines = fenced("\n".join(typed[number]), "python")
            cells.append(new_markdown_cell(folded("The finished lines", lines), id=f"{cell.id}-lines"))
    notebook.cells = cells


def edition_of(path: Path, edition: str) -> NotebookNode:
    notebook = read(path)
    try:
        convert(notebook, edition)
    except EditionError as error:
        raise EditionError(f"{path.name}: {error}") from None
    return notebook
