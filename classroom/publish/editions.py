"""The student, live and full editions of a lecture, from its one source."""

import difflib
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

EDITIONS = ("student", "live", "full")
MARKERS = [f"### {edge} {kind}" for kind in ("SOLUTION", "LIVE") for edge in ("BEGIN", "END")]
BLANKS = {
    "SOLUTION": 'raise NotImplementedError("not written yet: replace this line with your code")',
    "LIVE": 'raise NotImplementedError("not written yet: these steps are typed in class")',
}


class EditionError(ValueError):
    """The edition cannot be made safely."""


def letters(text: str) -> str:
    return re.sub("[^A-Z]", "", text.upper())


def looks_like_marker(line: str) -> bool:
    comment = line.partition("#")[2] if "#" in line else line if line.isupper() else ""
    if re.match(r"[#\s]*(BEGIN|END)[\s_-]*(SOLUTION|LIVE)", comment, re.I):
        return True
    return bool(
        difflib.get_close_matches(letters(comment), [letters(marker) for marker in MARKERS], cutoff=0.8)
    )


def split(source: str) -> list[tuple[str, list[str]]]:
    """A cell as runs of lines, each "SOLUTION" or "LIVE" (markers included) or "" (the rest)."""
    runs: list[tuple[str, list[str]]] = [("", [])]
    for number, line in enumerate(source.split("\n"), 1):
        kind, lines = runs[-1]
        if line.strip() not in MARKERS:
            if looks_like_marker(line):
                raise EditionError(f"line {number}: {line.strip()!r} is not one of {', '.join(MARKERS)}")
            lines.append(line)
        elif line.split()[1] == "BEGIN" and not kind:
            runs.append((line.split()[2], [line]))
        elif line.strip() == f"### END {kind}":
            lines.append(line)
            runs.append(("", []))
        else:
            raise EditionError(f"line {number}: {line.strip()!r} is unpaired")
    if runs[-1][0]:
        raise EditionError(f"'### BEGIN {runs[-1][0]}' has no '### END {runs[-1][0]}'")
    return runs


def blank(kind: str, lines: list[str]) -> list[str]:
    """A live block keeps its comments, as the lecturer's cues. A solution's would give it away."""
    indent = lines[0].partition("#")[0]
    cues = [line for line in lines[1:-1] if kind == "LIVE" and line.lstrip().startswith("#")]
    return [*(cues or [f"{indent}# Your code goes here."]), indent + BLANKS[kind]]


def keep_pictures_only(cell: NotebookNode) -> None:
    cell.outputs = [output for output in cell.outputs if "image/png" in output.get("data", {})]


def convert(notebook: NotebookNode, edition: str) -> None:
    stripped = "edition" in notebook.metadata
    if stripped and edition == "full":
        raise EditionError("this is a student copy of the course, so it has no solutions to give")
    blanked = {"student": ["SOLUTION"], "live": ["SOLUTION", "LIVE"], "full": []}[edition]
    after_exercise = False
    for number, cell in enumerate(notebook.cells, 1):
        try:
            runs, tags = split(cell.source), cell.metadata.get("tags", [])
            has_solution = any(kind == "SOLUTION" for kind, _ in runs)
            if "exercise" in tags and not has_solution and not stripped:
                raise EditionError("it is tagged as an exercise, but has no solution markers")
            if cell.cell_type != "code" and len(runs) > 1:
                raise EditionError("markers belong in code cells")
        except EditionError as error:
            raise EditionError(f"cell {number}: {error}") from None
        if cell.cell_type == "code" and blanked:
            cell.source = "\n".join(
                line for kind, lines in runs for line in (blank(kind, lines) if kind in blanked else lines)
            )
            after_exercise |= has_solution
            if has_solution:
                cell.outputs, cell.execution_count = [], None
            elif (
                after_exercise and "demo" not in tags
            ):  # such text comes from the solution: a grade, a learned μ
                keep_pictures_only(cell)
    if blanked:
        notebook.metadata.edition = edition


def edition_of(path: Path, edition: str) -> NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        convert(notebook, edition)
    except (OSError, ValueError) as error:
        raise EditionError(f"{path.name}: {error}") from None
    return notebook


def file_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()
