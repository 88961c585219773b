"""Whether a lecture may be published: its stored run is current, and its prose and answers are right."""

import re
from collections import Counter
from collections.abc import Iterator

from nbformat import NotebookNode

from .. import ROOT
from .masters import checksum, has_stored_run, printed, without_comments

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?")
BOLD_FIGURE = re.compile(r"\*\*\+?([−-]?\d[\d,]*(?:\.\d+)?)%?\*\*")
SCORE = re.compile(r"^Score: (\d+) of (\d+)", re.M)


def source_checksum(file: str) -> str:
    path = ROOT / file
    return checksum(without_comments(path.read_text(encoding="utf-8"))) if path.exists() else ""


def quotations(cells: list[NotebookNode]) -> Iterator[tuple[int, str, int]]:
    """Each bold figure, after its cell's place, and how often its section prints it.

    A section with no code, such as a summary, may quote the whole lecture.
    """
    sections: list[list[int]] = [[]]
    for place, cell in enumerate(cells):
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            sections.append([])
        sections[-1].append(place)
    for section in sections:
        code = [cells[place] for place in section if cells[place].cell_type == "code"]
        text = "\n".join(map(printed, code or cells))
        counts = Counter(number.replace(",", "") for number in NUMBER.findall(text))
        for place in section:
            if cells[place].cell_type == "markdown":
                for figure in BOLD_FIGURE.findall(cells[place].source):
                    yield place, figure, counts[figure.replace(",", "").replace("−", "-")]


def note_moved_figures(before: NotebookNode, after: NotebookNode) -> None:
    """Another number may equal a figure that has moved, so one that is printed less often is in doubt.

    The doubt ends when the figure comes back, or when somebody edits the cell that quotes it.
    """
    earlier = before.metadata.get("moved_figures", {})
    moved = {}
    for (place, figure, was), (_, _, now) in zip(
        quotations(before.cells), quotations(after.cells), strict=True
    ):
        key = key_of(after.cells[place], figure)
        was = max(was, earlier.get(key, 0))
        if now < was:
            moved[key] = was
    after.metadata.pop("moved_figures", None)
    if moved:
        after.metadata["moved_figures"] = moved


def key_of(cell: NotebookNode, figure: str) -> str:
    return f"{figure} in {checksum(cell.source)}"


def stale_figures(notebook: NotebookNode) -> list[str]:
    moved = notebook.metadata.get("moved_figures", {})
    return [
        f"{figure} in cell {place + 1}"
        for place, figure, count in quotations(notebook.cells)
        if not count or key_of(notebook.cells[place], figure) in moved
    ]


def why_stale(notebook: NotebookNode) -> str:
    """What running it again would mend, if anything."""
    if not has_stored_run(notebook):
        return "its stored run is not that of its code"
    for file, stored in notebook.metadata.get("stored_imports", {}).items():
        if source_checksum(file) != stored:
            return f"{file} has changed since its stored run"
    return ""


def why_wrong(notebook: NotebookNode) -> str:
    """What only an edit can mend, if anything."""
    for score, out_of in SCORE.findall("\n".join(map(printed, notebook.cells))):
        if score != out_of:
            return f"its own answers get {score} of {out_of}. Its check's output says why"
    if stale := stale_figures(notebook):
        return f"the run no longer prints {', '.join(stale)}. Edit that prose"
    return ""
