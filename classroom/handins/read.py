"""From a saved file to its code cells, whether it is a notebook or a script exported from one."""

import ast
import importlib.util
import itertools
import json
import re
import warnings
from pathlib import Path

MAX_FILE_MB, MAX_CODE_MB = 100, 5
CELL_MARKER = re.compile(r"^# ?(?:In ?\[[\d *]*\]:|%%(?=\s)|<codecell>).*\n", re.M)
COLAB_MAGIC = re.compile(r"^# Commented out IPython magic.*\n(?:# ?[#@].*\n)*(# %%.*\n(?:#.*\n?)*)", re.M)
COMMENTS_OVER_MAGIC = re.compile(r"\A(?:\s*+#.*+\n)++\s*+(?=%%)")  # Colab allows them, for its # @title
# Strings and comments are matched only to be stepped over. The group is a line that starts a statement.
STATEMENT = re.compile(
    r'''(^(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b))|""".*?"""|\'\'\'.*?\'\'\'|#[^\n]*''', re.M | re.S
)


class Unreadable(Exception):
    """The file cannot be taken as a hand-in. The text says why."""


def code_sources(path: Path, suffix: str = ".ipynb") -> list[str]:
    """The content decides as well as the name's suffix, since browsers add .txt and .json."""
    data = file_content(path)
    if data.startswith(b"%PDF"):
        raise Unreadable("It is a PDF, which cannot be run. Hand in the .ipynb file.")
    if suffix == ".ipynb" or (suffix != ".py" and b'"cell_type"' in data):
        cells = notebook_cells(data)
        check_length(sum(map(len, cells)))
        return [COMMENTS_OVER_MAGIC.sub("", cell) for cell in cells]
    if suffix not in (".py", ".txt", ""):
        raise Unreadable(f"It is a {suffix} file, not a notebook or a script. Hand in the .ipynb file.")
    check_length(len(data))
    try:
        return script_cells(importlib.util.decode_source(data))
    except (SyntaxError, ValueError, LookupError):
        raise Unreadable("Its encoding is not UTF-8. Save it as UTF-8.") from None


def check_length(characters: int) -> None:
    if characters > MAX_CODE_MB * 10**6:
        raise Unreadable(f"It holds more than the limit of {MAX_CODE_MB} MB of code.")


def file_content(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise Unreadable("It is not a regular file; a broken link, perhaps.")
        if (size := path.stat().st_size) > MAX_FILE_MB * 10**6:
            raise Unreadable(f"It is too large: {size / 10**6:.0f} MB, and the limit is {MAX_FILE_MB} MB.")
        data = path.read_bytes()
    except OSError as error:
        raise Unreadable(f"It cannot be opened: {error.strerror}.") from None
    if not data.strip():
        raise Unreadable("It is empty.")
    return data


def notebook_cells(data: bytes) -> list[str]:
    """Only the sources: nbformat would refuse a notebook over metadata that does not matter here."""
    try:
        notebook = json.loads(data)
        sheets = notebook.get("worksheets") or [notebook]  # format 3 has worksheets, and says "input"
        return code_in([cell for sheet in sheets for cell in sheet["cells"]])
    except UnicodeError:
        raise Unreadable("Its encoding is not UTF-8. Save it again from Jupyter.") from None
    except (ValueError, RecursionError) as error:
        if re.search(rb"^<{7} ", data, re.M):
            raise Unreadable(
                "It holds git's conflict markers (<<<<<<<). Finish the merge, and save it."
            ) from None
        raise Unreadable(
            f"It is not valid JSON, so it is cut short or is not a notebook ({error})."
        ) from None
    except (LookupError, TypeError, AttributeError):
        raise Unreadable("It is JSON, but not a notebook.") from None


def code_in(cells: list[dict]) -> list[str]:
    return [
        "".join(cell.get("source") or cell.get("input", "")) for cell in cells if cell["cell_type"] == "code"
    ]


def handed_sources(path: Path) -> list[str]:
    """The lecture's code as it was when this copy was made, if the file records that."""
    try:
        return code_in(json.loads(path.read_bytes())["metadata"]["copy"]["handed"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return []


def script_cells(text: str) -> list[str]:
    """Jupyter, VS Code and jupytext mark their cells. Colab does not, so each statement stands for one."""
    if CELL_MARKER.search(text) and not COLAB_MAGIC.search(text):
        return [re.sub(r"\A\s*# (?=%%\w)", "", cell) for cell in CELL_MARKER.split(text)]
    cells = []
    for number, piece in enumerate(COLAB_MAGIC.split(text)):
        if number % 2:  # between two stretches of code: a cell that Colab turned into comments
            cells.append(re.sub(r"^# ?", "", piece, flags=re.M))
        else:
            cells += statements(piece)
    return cells


def statements(text: str) -> list[str]:
    if nodes := statements_of(text):
        lines = text.split("\n")
        tops = sorted({[*getattr(node, "decorator_list", []), node][0].lineno - 1 for node in nodes})
        return ["\n".join(lines[first:last]) for first, last in itertools.pairwise([*tops, None])]
    starts = [match.start() for match in STATEMENT.finditer(text) if match[1] is not None]
    pieces: list[str] = []
    for first, last in itertools.pairwise([*starts, None]):
        follows_decorator = pieces and pieces[-1].rstrip().rpartition("\n")[2].startswith("@")
        if follows_decorator:
            pieces[-1] += text[first:last]
        else:
            pieces.append(text[first:last])
    return pieces


def statements_of(source: str) -> list[ast.stmt]:
    """Empty, if it is not plain Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
