"""The look of every figure in the course."""

import matplotlib.pyplot as plt
import scienceplots  # noqa: F401  (importing it registers its styles)
from cycler import cycler
from matplotlib.axes import Axes

from . import live

TEAL = "#009090"
CARDINAL = "#9c1b33"
GRAY = "#c9c9c9"
COLOURS = [TEAL, CARDINAL, "#d98e04", "#3b4cc0", "#555555"]
RETURN = "return (steps survived)"


def use_style() -> None:
    """scienceplots, with type and lines large enough for a projector."""
    live.register()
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
            "axes.linewidth": 0.8,
            "axes.prop_cycle": cycler(color=COLOURS),
            "xtick.minor.visible": False,
            "ytick.minor.visible": False,
        }
    )


def legend_above(ax: Axes, markerscale: float = 1.0) -> None:
    """Outside the axes, where it covers no data."""
    entries = len(ax.get_legend_handles_labels()[1])
    columns = 4 if entries == 4 else 3
    ax.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=columns,
        borderaxespad=0,
        markerscale=markerscale,
        columnspacing=1.4,
        handlelength=1.6,
    )
