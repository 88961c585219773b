"""What the live edition has beyond its gaps: no result shows before it has been run and asked for."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from .masters import tags
from .notes import folded

BOLD_FIGURE = re.compile(r"\*\*[−+-]?\d[^*]*\*\*")


def without_spoilers(source: str, follows_result: bool) -> str:
    """Folds the reading of a result, any paragraph with a measured figure, and the closing answer."""
    groups: list[tuple[bool, list[str]]] = []
    for paragraph in re.split(r"\n\s*\n", source):
        heading = paragraph.startswith(("#", "**Things to try"))
        spoils = not heading and (follows_result or bool(BOLD_FIGURE.search(paragraph)))
        if not groups or groups[-1][0] != spoils:
            groups.append((spoils, []))
        groups[-1][1].append(paragraph)
        in_answer = any(part.startswith("## The answer") for _, parts in groups for part in parts)
        follows_result = in_answer and not paragraph.startswith("**Things to try") and (heading or spoils)
    texts = [(spoils, "\n\n".join(parts)) for spoils, parts in groups]
    return "\n\n".join(folded("What we found", text) if spoils else text for spoils, text in texts)


def prepare(notebook: NotebookNode, typed: dict[int, list[str]]) -> None:
    cells, answers, follows_result = [], [], False
    for number, cell in enumerate(notebook.cells):
        cells.append(cell)
        if cell.cell_type == "markdown":
            cell.source = without_spoilers(cell.source, follows_result and "lead-in" not in tags(cell))
            follows_result = False
        elif cell.cell_type == "code":
            follows_result = bool(cell.outputs) or "uses-answer" in tags(cell)
            cell.outputs, cell.execution_count = [], None
        if "exercise" in tags(cell):
            answers += re.findall(r"^def (\w+)", cell.source, re.M)
        if "uses-answer" in tags(cell):
            cell.source = f"%%once_answered {' '.join(answers)}\n{cell.source}"
        if number in typed:
            lines = "\n".join(typed[number])
            cells.append(
                new_markdown_cell(
                    folded("The finished lines", f"```python\n{lines}\n```"), id=f"{cell.id}-lines"
                )
            )
    notebook.cells = cells
