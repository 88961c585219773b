"""The text cells in which a working copy tells its owner what an update did."""

import datetime
import difflib
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

Change = tuple[str, str]  # a cell's text before and after; empty where there is no such cell


def fenced(text: str, language: str = "") -> str:
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}{language}\n{text}\n{fence}"


def difference(was: str, now: str) -> str:
    lines = list(difflib.unified_diff(was.splitlines(), now.splitlines(), n=1, lineterm=""))
    body = lines[3:]  # the first three are file names and line numbers
    return fenced("\n".join("..." if line.startswith("@@") else line for line in body), "diff")


def folded(summary: str, text: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"


def quoted(*paragraphs: str) -> NotebookNode:
    """As a quotation, a note stands apart from the lecture."""
    lines = "\n\n".join(paragraphs).split("\n")
    return new_markdown_cell("\n".join(f"> {line}" for line in lines))


def link(earlier: Path) -> str:
    name = f"{earlier.parent.name}/{earlier.name}"
    return f"[{name}]({quote(name)})"


def correction(was: str, now: str) -> NotebookNode:
    """Stands above a cell that the correction could not be applied to. It is text, so it never runs."""
    if not now:
        cell = quoted("**Correction.** The lecture no longer has the next cell here. Yours has been kept.")
    elif not was:
        cell = quoted("**Correction, not applied**, as this new cell could hide your answer:", fenced(now))
    elif was == now:
        cell = quoted("**Correction withdrawn.** If you made it here, undo it. The lecture has:", fenced(now))
    else:
        cell = quoted(
            "**Correction, not applied**, as you have changed this cell too. "
            "Make the change yourself (`-` was, `+` is now), and delete this note.",
            difference(was, now),
            folded("The lecture's whole cell", fenced(now)),
        )
    cell.metadata["was"] = was  # so that a later correction of the same cell can take this one's place
    return cell


def is_correction(cell: NotebookNode) -> bool:
    return "was" in cell.metadata


def what_changed(changes: list[Change], advice: str, earlier: Path) -> NotebookNode:
    differences = "\n\n---\n\n".join(difference(was, now) for was, now in changes)
    return quoted(
        f"**This lecture was corrected on {datetime.date.today()}.** {advice}",
        folded("What changed (<code>-</code> was, <code>+</code> is now)", differences),
        f"Run the cells again. Your copy as it was is {link(earlier)}. You can delete this note.",
    )


def not_carried_over(reason: str, earlier: list[Path]) -> NotebookNode:
    return quoted(
        f"**This is a new copy of the lecture. Your earlier work is not in it**, as {reason}.",
        "Your files are kept as they were. Copy your answers from them to here, and delete this note.",
        "\n".join(f"- {link(path)}" for path in earlier),
    )
