"""What the live edition has beyond its gaps: no result shows before it has been run and asked for."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from .masters import tags
from .notes import fenced, folded


def prepare(notebook: NotebookNode, typed: dict[int, list[str]]) -> None:
    """`typed` has the lines that the lecturer types, by the number of their cell."""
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
