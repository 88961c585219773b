"""A pytest plugin: `--lecture N` picks one lecture's tests, and only the course's own notebooks are run."""

import re

import pytest

from lectures import MASTERS, notebooks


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


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        if missing := set(mark.args) - {int(path.name[:2]) for path in notebooks()}:
            pytest.skip(f"lecture {min(missing)} is not in this course")


def pytest_ignore_collect(collection_path):
    """A notebook among the lectures that is not one of the course's, such as one that was dropped."""
    beside_the_masters = collection_path.suffix == ".ipynb" and collection_path.parent == MASTERS
    return (beside_the_masters and collection_path not in notebooks()) or None
