"""The look of every figure in the course."""

import itertools
from collections.abc import Collection
from typing import NamedTuple

import matplotlib.pyplot as plt
import scienceplots  # noqa: F401  (importing it registers its styles)
from cycler import cycler
from matplotlib.axes import Axes

TEAL = "#009090"
CARDINAL = "#9c1b33"
GRAY = "#c9c9c9"
INK = "#555555"
COLOURS = [TEAL, CARDINAL, "#d98e04", "#3b4cc0", INK]


class Look(NamedTuple):
    """The marker, its filling and the dashes tell lines apart in grey."""

    colour: str
    marker: str
    dashes: str = "-"
    hollow: bool = False


METHODS = {
    "no baseline": Look(INK, "x", ":"),
    "baseline": Look(TEAL, "o"),
    "reward-to-go": Look("#d98e04", "^", "--"),
    "critic": Look("#3b4cc0", "s", "-."),
    "actor-critic": Look("#3b4cc0", "s", "-."),
    "PPO": Look(CARDINAL, "D"),
    "GRPO": Look(CARDINAL, "D"),
    "yours": Look(CARDINAL, "D"),
}
SPARE = [
    Look("#8e44ad", "v", "--", hollow=True),
    Look("#6aa84f", "P", ":"),
    Look("#e7298a", "o", "-.", hollow=True),
    Look("#8c510a", "<"),
    Look("black", "s", "--", hollow=True),
]
RETURN = "return (steps survived)"


def use_style() -> None:
    """scienceplots, with type and lines large enough for a projector."""
    plt.switch_backend(plt.get_backend())  # Jupyter's backend resets sizes when it loads, so load it first
    plt.style.use(["science", "no-latex"])
    plt.rcParams.update(
        {
            "figure.figsize": (7.5, 3.3),
            "figure.dpi": 120,
            "font.size": 13,
            "axes.titlesize": 13,
            "legend.fontsize": 12,
            "legend.frameon": False,
            "lines.linewidth": 2.2,
            "axes.formatter.use_mathtext": False,  # which would double the time to draw
            "axes.linewidth": 0.8,
            "axes.prop_cycle": cycler(color=COLOURS),
            "xtick.minor.visible": False,
            "ytick.minor.visible": False,
        }
    )


def looks_for(labels: Collection[str]) -> list[Look]:
    """A method keeps its look through the course, also as "method at rate". The rest take spare ones."""
    spare = itertools.cycle(SPARE)
    return [METHODS.get(label.partition(" at ")[0]) or next(spare) for label in labels]


def legend_above(ax: Axes, **spacing: float) -> None:
    """Outside the axes, where it covers no data."""
    labels = ax.get_legend_handles_labels()[1]
    widths = [len(label) + 6 for label in labels]  # in characters, with the sample of the line
    columns = len(labels)
    if sum(widths) >= 84:  # too wide for one row
        most = 4 if len(labels) == 4 else 3
        columns = min(most, max(1, 64 // max(widths)))
    ax.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=columns,
        borderaxespad=0,
        **{"columnspacing": 1.4, "handlelength": 2.4} | spacing,
    )
