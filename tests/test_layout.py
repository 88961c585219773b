"""Each package uses only those below it, and no module imports itself by way of others."""

import ast
import graphlib
import importlib.util
import subprocess
import sys

import pytest

from lectures import PACKAGES
from tests.helpers.notebooks import ROOT

LAYERS = ["classroom", "throw_sim", "lectures"]  # from the bottom


def imports():
    """By module, those of the course's that it imports, inside functions too."""
    paths = {}
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        paths[".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")] = path
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        package = module if path.stem == "__init__" else module.rpartition(".")[0]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                graph[module] |= {alias.name for alias in node.names} & paths.keys()
            elif isinstance(node, ast.ImportFrom):
                source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                for alias in node.names:
                    inner = f"{source}.{alias.name}"
                    graph[module] |= {inner if inner in paths else source} & paths.keys()
    return graph


def test_there_is_no_import_cycle():
    graph = imports()
    assert "throw_sim.pictures" in graph["throw_sim.flight"]
    graphlib.TopologicalSorter(graph).prepare()  # raises, naming the cycle


def test_no_package_imports_one_above_it():
    for module, imported in imports().items():
        layer = LAYERS.index(module.partition(".")[0])
        assert all(LAYERS.index(other.partition(".")[0]) <= layer for other in imported), module


@pytest.mark.elsewhere
@pytest.mark.parametrize("system", ["linux", "win32", "darwin"])
def test_the_types_hold_on_every_system(system):
    command = [sys.executable, "-m", "mypy", "--platform", system, "--cache-dir", f".mypy_cache/{system}"]
    subprocess.run(command, cwd=ROOT, check=True)
