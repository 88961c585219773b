"""nbval does not compare pictures, so these tests read the numbers back out of them."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from classroom.publish.store import tagged_picture
from lectures import kit

from .notebooks import ROOT, path_of

SCORES = np.array([1.0, 2, 3, 10, 50])


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def test_a_band_is_the_median_and_the_middle_half():
    kit.plot_bands({"runs": SCORES[:, None] * np.ones(60)})
    assert set(plt.gca().lines[0].get_ydata()) == {3}
    assert set(plt.gca().collections[0].get_paths()[0].vertices[:, 1]) == {2, 10}


def test_a_line_is_the_median_and_a_bar_its_interval():
    kit.plot_against([1, 2], {"runs": [np.arange(16), np.arange(16) ** 2]}, "x")
    assert plt.gca().lines[0].get_ydata().tolist() == [7.5, 56.5]
    assert [bar[:, 1].tolist() for bar in plt.gca().collections[0].get_segments()] == [[3, 12], [9, 144]]


def test_the_readme_s_picture_is_the_stored_one():
    assert (ROOT / "docs/methods.png").read_bytes() == tagged_picture(path_of("07"), "readme")


def test_the_dots_are_the_seeds_and_the_bar_their_median():
    kit.plot_seeds({"runs": SCORES}, "return")
    dots, median = plt.gca().lines[:2]
    assert dots.get_xdata().tolist() == SCORES.tolist() and set(median.get_xdata()) == {3}
