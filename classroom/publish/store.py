"""Re-execute lectures and store their outputs, leaving out whatever changes from run to run."""

import copy
import difflib
import itertools
import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from .. import ROOT
from ..files import write_whole
from .freshness import note_moved_figures, source_checksum
from .masters import code_cells, code_checksum, file_bytes, printed, read, visible_outputs

KERNEL = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
VOLATILE = ["execution", "ExecuteTime", "trusted", "widgets", "collapsed", "scrolled"]
LIST_MODULES = """import json, sys
print(json.dumps([module.__file__ for name, module in sys.modules.items() if name.startswith({})]))"""


def execute(notebook: NotebookNode, folder: Path, **options: Any) -> NotebookNode:
    """Run every cell in a fresh kernel of this very Python, whichever kernels the user has installed."""
    client = NotebookClient(notebook, timeout=600, kernel_name="python3", coalesce_streams=True, **options)
    client.km = AsyncKernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), transport_encryption="auto"
    )
    return client.execute(cwd=folder, cleanup_kc=True)


def store(path: Path, packages: Collection[str] = ()) -> bool:
    """Returns whether the file changed. It records which modules of these packages the run imported."""
    before, notebook = read(path), read(path)
    prefixes = tuple(f"{package}." for package in packages)
    notebook.cells.append(new_code_cell(LIST_MODULES.format(prefixes)))
    execute(notebook, path.parent, record_timing=False)
    modules = filter(None, json.loads(printed(notebook.cells.pop())))
    files = sorted(Path(module).resolve().relative_to(ROOT.resolve()).as_posix() for module in modules)
    notebook.metadata.update(nbformat.from_dict(KERNEL), stored_code=code_checksum(notebook))
    notebook.metadata["stored_imports"] = {file: source_checksum(file) for file in files}
    note_moved_figures(before, notebook)
    for part in [notebook, *notebook.cells]:
        part.metadata = {name: value for name, value in part.metadata.items() if name not in VOLATILE}
    for cell in code_cells(notebook):
        cell.outputs = visible_outputs(cell)
    if changed := file_bytes(notebook) != path.read_bytes():
        write_whole(path, file_bytes(notebook))
    return changed


def changes(path: Path) -> Iterator[str]:
    """Each line of output that a fresh run prints differently. Nothing is written."""
    stored = read(path)
    fresh = execute(copy.deepcopy(stored), path.parent, allow_errors=True)
    for number, cells in enumerate(zip(stored.cells, fresh.cells, strict=True), 1):
        old, new = (printed(cell).splitlines() for cell in cells)
        for kind, a, b, c, d in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if kind == "equal":
                continue
            for before, after in itertools.zip_longest(old[a:b], new[c:d], fillvalue=""):
                yield f"{path.name}, cell {number}: {before.strip()!r} is now {after.strip()!r}"
