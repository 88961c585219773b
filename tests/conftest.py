import json
from pathlib import Path

import matplotlib
import pytest
import torch
from hypothesis import settings

from .another_computer import environment

matplotlib.use("agg")
torch.set_num_threads(1)
settings.register_profile("course", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("course")


@pytest.fixture(scope="session")
def another_computer(tmp_path_factory):
    return environment(tmp_path_factory.mktemp("another_computer"))


@pytest.fixture(scope="session")
def reference():
    """Every return of the lecturer's seed-5 runs."""
    return json.loads(Path(__file__).with_name("reference_run.json").read_text())
