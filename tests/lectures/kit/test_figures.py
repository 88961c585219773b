"""nbval does not compare pictures, so these tests read the numbers back out of them."""

import base64

import matplotlib.pyplot as plt
import numpy as np
import pytest

from lectures import kit
from lectures.kit.diagrams.walk import plot_backups
from tests.helpers.notebooks import ROOT, read
from throw_sim import pictures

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


@pytest.mark.parametrize(("number", "name"), [("02", "reinforce.png"), ("04", "throw.png")])
def test_the_readme_s_pictures_are_the_stored_ones(number, name):
    [cell] = [cell for cell in read(number).cells if cell.metadata.get("readme") == name]
    assert (ROOT / "docs" / name).read_bytes() == base64.b64decode(cell.outputs[0].data["image/png"])


def test_the_dots_are_the_seeds_and_the_bar_their_median():
    kit.plot_seeds({"runs": SCORES}, "return")
    dots, median = plt.gca().lines[:2]
    assert dots.get_xdata().tolist() == SCORES.tolist() and set(median.get_xdata()) == {3}


def test_a_strip_has_a_bar_for_each_step_that_was_played():
    episodes = kit.Policies([0, 1]).play(seed=0)
    to_go = kit.discounted_sums(episodes.rewards, 1)
    kit.plot_strip([episodes.of(0), episodes.of(1)], {"one number": [2, -3], "to go": to_go})
    heights = [[bar.get_height() for bar in ax.patches] for ax in plt.gcf().axes[2:]]
    first, second = episodes.lengths.tolist()
    assert heights == [[2] * first, [-3] * second, [*range(first, 0, -1)], [*range(second, 0, -1)]]


def test_the_backups_shares_add_up_to_one():
    plot_backups([3, 4, 5, 6], guess=[0, 0.1, 0.2, 0.3, 0.4, 0.5, 0], lam=0.5)
    assert {"+0.40", "+0.50", "+1"} <= {text.get_text() for text in plt.gcf().axes[0].texts}
    assert [bar.get_width() for bar in plt.gcf().axes[1].patches] == [0.5, 0.25, 0.25]


def test_a_panel_is_the_median():
    kit.plot_panels([0, 5], {"title": {"runs": [SCORES, SCORES]}}, "x")
    assert set(plt.gcf().axes[0].lines[0].get_ydata()) == {3}


def test_each_panel_draws_its_own_medians_at_each_x():
    panels = {"left": {"runs": [SCORES, 2 * SCORES]}, "right": {"runs": [-SCORES, SCORES + 1]}}
    kit.plot_panels([0, 5], panels, "x")
    drawn = {ax.get_title(): ax.lines[0].get_xydata().tolist() for ax in plt.gcf().axes}
    assert drawn == {"left": [[0, 3], [5, 6]], "right": [[0, -3], [5, 4]]}


def test_lines_can_be_told_apart_without_their_colours():
    kit.plot_against([1, 2], dict.fromkeys(["baseline", "critic", "PPO", "a", "b"], [SCORES, SCORES]), "x")
    assert len({line.get_marker() for line in plt.gca().lines}) == 5


def test_plain_curves_differ_in_width_or_dashes():
    kit.plot_curves(dict.fromkeys("abcd", SCORES))
    assert len({(line.get_linewidth(), line.get_linestyle()) for line in plt.gca().lines}) == 4


def test_bars_differ_in_their_hatching():
    kit.plot_shares(dict.fromkeys("abc", SCORES), "x")
    assert len({bars[0].get_hatch() for bars in plt.gca().containers}) == 3


def test_throws_that_attract_are_filled_and_those_that_repel_are_hollow():
    pictures.plot_arrows(np.array([[1.0, 0, 0], [0, 1, 0]]), np.array([-1.0, -2]), np.zeros(3))
    marks = {line.get_label(): line for line in plt.gcf().axes[1].lines}
    attracts, repels = marks["attracts μ"], marks["repels μ"]
    assert attracts.get_xydata().tolist() == [[1, 0]] and attracts.get_markerfacecolor() != "white"
    assert repels.get_xydata().tolist() == [[0, 1]] and repels.get_markerfacecolor() == "white"
