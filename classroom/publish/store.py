"""Re-execute lectures and store their outputs, leaving out whatever changes from run to run."""

from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from .editions import file_bytes

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def execute(notebook: nbformat.NotebookNode, folder: Path, **options: Any) -> nbformat.NotebookNode:
    """Run every cell in a fresh kernel of this very Python, whichever kernels the user has installed."""
    client = NotebookClient(notebook, timeout=600, kernel_name="python3", coalesce_streams=True, **options)
    client.km = AsyncKernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), transport_encryption="auto"
    )
    return client.execute(cwd=folder, cleanup_kc=True)


def store(path: Path) -> bool:
    """Returns whether the file changed."""
    before = path.read_bytes()
    notebook = execute(nbformat.reads(before.decode(), as_version=4), path.parent, record_timing=False)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
    after = file_bytes(notebook)
    if after != before:
        path.write_bytes(after)
    return after != before
