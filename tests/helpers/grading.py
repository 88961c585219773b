"""Run `grade` as a lecturer does, on downloads that a test makes."""

import contextlib
import csv
import io
import os
import warnings
import zipfile
from unittest import mock

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from lectures.cli import for_lecturers

from .handins import CORRECT, edited


def notebook(*cells, version=4):
    made = new_notebook(cells=[new_code_cell(cell) for cell in cells])
    made.metadata.kernelspec = {"name": "conda-env-rl-py", "display_name": "rl"}
    return nbformat.writes(made, version=version)


RIGHT, WRONG = notebook(CORRECT), notebook(edited("sigma**2", "sigma"))  # 3 of 3, and 1


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def zipped(files):
    """From a dict or, to repeat a name, from pairs."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, data in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, data)
    return content.getvalue()


def grade(folder, *arguments, status=0):
    """What it printed. It runs in this process, so that one fork server serves every test."""
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(said := io.StringIO()),
        contextlib.redirect_stderr(said),
        mock.patch.dict(os.environ),
        mock.patch("signal.signal"),
        mock.patch("sys.argv", ["lectures", "grade", *map(str, arguments)]),
    ):
        assert for_lecturers.main() == status, said.getvalue()
    return said.getvalue()


def table(path, delimiter=","):
    return list(csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")), delimiter=delimiter))


def rows(path):
    header, *lines = table(path)
    return [dict(zip(header, line, strict=True)) for line in lines]


def marks(path, *columns):
    """By student, for a sheet of one exercise."""
    found = {row["student"]: tuple(row[column] for column in columns) for row in rows(path)}
    assert len(found) == len(rows(path))
    return found


def save(path, lines):
    """As a spreadsheet would."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(lines[0]))
        writer.writeheader()
        writer.writerows(lines)
