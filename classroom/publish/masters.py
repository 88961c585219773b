"""Reading a lecture's one source, and whether its stored run can be published."""

import hashlib
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from . import EditionError


def read(path: Path) -> NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        nbformat.validate(notebook, relax_add_props=True)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise EditionError(f"{path.name}: {str(error).splitlines()[0]}") from None
    return notebook


def file_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def checksum(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def visible_outputs(cell: NotebookNode) -> list[NotebookNode]:
    """A line of progress leaves an empty output behind."""
    return [output for output in cell.get("outputs", []) if output.get("data") != {}]


def text_of(output: NotebookNode) -> str:
    if output.output_type == "error":
        return f"{output.ename}: {output.evalue}"
    return output.get("text") or output.get("data", {}).get("text/plain", "")


def printed(cell: NotebookNode) -> str:
    """All the text that a cell's outputs show."""
    return "\n".join(map(text_of, visible_outputs(cell)))


def code_checksum(notebook: NotebookNode) -> str:
    return checksum(*(cell.source for cell in code_cells(notebook)))


def check_stored_run(notebook: NotebookNode) -> None:
    for number, cell in enumerate(notebook.cells, 1):
        if any(output.output_type == "error" for output in cell.get("outputs", [])):
            raise EditionError(f"cell {number} holds an error. Mend it, and run `make notebooks`.")
    counts = [cell.execution_count for cell in code_cells(notebook)]
    ran_in_order = counts == list(range(1, len(counts) + 1))
    if not ran_in_order or notebook.metadata.get("stored_code") != code_checksum(notebook):
        raise EditionError("its stored run is not that of its code. Run `make notebooks`.")
