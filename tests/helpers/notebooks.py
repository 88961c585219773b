"""Read the lectures, so that tests and benchmarks use the very code that students see."""

import ast
import contextlib
import io
import os
import subprocess
import sys

import matplotlib.pyplot as plt
import nbformat
import pytest

from classroom import ROOT
from classroom.publish.markers import split
from classroom.publish.masters import printed
from classroom.publish.store import execute
from lectures import notebooks

__all__ = ["ROOT", "printed"]

NUMBERS = [path.name[:2] for path in notebooks()]


def path_of(number):
    """A test that needs a lecture is skipped in a course that has dropped it."""
    if number not in NUMBERS:
        pytest.skip(f"lecture {number} is not in this course", allow_module_level=True)
    return notebooks()[NUMBERS.index(number)]


def read(number):
    return nbformat.read(path_of(number), as_version=4)


def tagged(number, tag):
    return [cell for cell in read(number).cells if tag in cell.metadata.get("tags", [])]


def is_definition(statement):
    if isinstance(statement, ast.Assign):
        names = [name for target in statement.targets for name in getattr(target, "elts", [target])]
        return all(isinstance(name, ast.Name) and name.id.isupper() and len(name.id) > 1 for name in names)
    return isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)


def definitions(number):
    """A lecture's imports, functions and UPPER_CASE settings, without running its experiments."""
    namespace = {}
    for cell in Session(number).cells:
        body = [statement for statement in ast.parse(cell.source).body if is_definition(statement)]
        exec(compile(ast.Module(body, []), f"lecture {number}", "exec"), namespace)
    return namespace


class Session:
    """A lecture's cells, run in this process, with edits as a student would make them."""

    def __init__(self, number, edits=()):
        self.cells = [cell for cell in read(number).cells if cell.cell_type == "code"]
        self.names = {"__name__": "lecture"}
        for old, new in dict(edits).items():
            self.edit(old, new)

    def edit(self, old, new):
        """Returns the cells that changed."""
        changed = [cell for cell in self.cells if old in cell.source]
        assert changed, old
        for cell in changed:
            cell.source = cell.source.replace(old, new)
        return changed

    def tagged(self, *tags):
        return [cell for cell in self.cells if set(tags) & set(cell.metadata.get("tags", []))]

    def run(self, cells=None):
        """What the cells (by default all) print. `self.axes` then holds what they drew."""
        with (
            contextlib.redirect_stdout(io.StringIO()) as text,
            plt.rc_context({"figure.max_open_warning": 0}),
        ):
            try:
                for cell in self.cells if cells is None else cells:
                    exec(cell.source, self.names)
            finally:
                self.axes = [plt.figure(number).axes[0] for number in plt.get_fignums()]
                plt.close("all")
        return text.getvalue()


def run(notebook, folder=None, **options):
    return execute(notebook, folder or notebooks()[0].parent, **options)


def pytest_on(*arguments, **environment):
    """pytest as `make test` configures it, in a process of its own."""
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-c",
        ROOT / "pyproject.toml",
        "-p",
        "no:cacheprovider",
        *arguments,
    ]
    return subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)


def solution_lines():
    """The lines of every exercise's answer, less those too short or ordinary to give anything away."""
    runs = [run for number in NUMBERS for cell in tagged(number, "exercise") for run in split(cell.source)]
    lines = [line.strip() for kind, block in runs if kind == "SOLUTION" for line in block[1:-1]]
    assert lines
    return [line for line in lines if len(line) > 25]


def takeaway():
    """Lecture 08's PPO, as a student would paste it into a file."""
    return "\n\n\n".join(cell.source for cell in tagged("08", "takeaway"))
