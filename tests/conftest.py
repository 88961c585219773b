import json
import re
from pathlib import Path

import matplotlib
import pytest
import torch
from hypothesis import settings

from lectures import MASTERS, notebooks

from .another_computer import environment

matplotlib.use("agg")
torch.set_num_threads(1)
settings.register_profile("course", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("course")


def pytest_addoption(parser):
    parser.addoption("--lecture", action="append", type=int, help="only this lecture's tests")


def lectures_of(item):
    """By a mark, or by the number in its notebook's name, its own name or its parameters."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    found = [mark.args[0] for mark in item.iter_markers("lecture")]
    found += re.findall(r"^(?:test_|test_lecture_)?(\d\d)[_.]", f"{item.path.name}\n{item.name}", re.M)
    return set(map(int, [*found, parameters.get("number", -1)]))


def pytest_collection_modifyitems(config, items):
    if wanted := config.getoption("lecture"):
        items[:] = [item for item in items if lectures_of(item) & set(wanted)]


def pytest_ignore_collect(collection_path):
    """A notebook among the lectures that is not one of the course's, such as one that was dropped."""
    if collection_path.suffix == ".ipynb" and collection_path.parent == MASTERS:
        return collection_path not in notebooks()
    return None


@pytest.fixture(scope="session")
def another_computer(tmp_path_factory):
    return environment(tmp_path_factory.mktemp("another_computer"))


@pytest.fixture(scope="session")
def reference():
    """Every return of the lecturer's seed-5 runs."""
    return json.loads(Path(__file__).with_name("reference_run.json").read_text())
