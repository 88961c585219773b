"""Edit and read a working copy, as a student's tools would."""

import contextlib
import json
import warnings

import nbformat

from classroom.publish.correction_notes import is_correction


def as_jupyterlab(notebook):
    pass


def as_colab(notebook):
    notebook.nbformat_minor = 0
    for number, cell in enumerate(notebook.cells):
        cell.pop("id", None)
        cell.metadata["id"] = f"colab{number}"


def with_new_ids(notebook):
    for number, cell in enumerate(reversed(notebook.cells)):
        cell.id = f"cell-{number:02}"


SAVERS = [as_jupyterlab, as_colab, with_new_ids]


def load(path):
    """It must be valid, with nothing for nbformat to repair."""
    with warnings.catch_warnings(action="error"):
        nbformat.validate(json.loads(path.read_bytes()))
    return nbformat.read(path, 4)


@contextlib.contextmanager
def edit(path, save=as_jupyterlab):
    notebook = load(path)
    yield notebook
    save(notebook)
    if notebook.nbformat_minor < 5:
        for cell in notebook.cells:
            cell.pop("id", None)
    path.write_text(json.dumps(notebook), encoding="utf-8")


def code(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def corrections(notebook):
    return list(filter(is_correction, notebook.cells))


def shown(notebook):
    return "\n".join(cell.source for cell in corrections(notebook))
