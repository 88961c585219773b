"""Reading a lecture's one source, and whether its stored run can be published."""

import contextlib
import hashlib
import io
import tokenize
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from . import EditionError

STATEMENT_ENDS = (tokenize.NEWLINE, tokenize.INDENT)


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


def without_comments(source: str) -> list[str]:
    """The lines that can change a run. Not the syntax tree itself, which differs between Pythons."""
    lines, before = source.split("\n"), tokenize.NEWLINE
    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # the rest then counts as it is
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            (first, column), (last, _) = token.start, token.end
            is_docstring = token.string.startswith('"""') and before in STATEMENT_ENDS
            if token.type == tokenize.COMMENT or is_docstring:
                lines[first - 1 : last] = [lines[first - 1][:column]] + [""] * (last - first)
            if token.type not in (tokenize.COMMENT, tokenize.NL):
                before = token.type
    return [line.rstrip() for line in lines if line.strip()]


def code_checksum(notebook: NotebookNode) -> str:
    return checksum(*(without_comments(cell.source) for cell in code_cells(notebook)))


def has_stored_run(notebook: NotebookNode) -> bool:
    """Whether its outputs come from its present code, run in order and with no error."""
    cells = code_cells(notebook)
    failed = any(output.output_type == "error" for cell in cells for output in cell.outputs)
    in_order = [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    return in_order and not failed and notebook.metadata.get("stored_code") == code_checksum(notebook)
