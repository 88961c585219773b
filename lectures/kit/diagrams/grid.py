"""A rollout as a grid: a square for each step of each copy of the task."""

from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from ..plots.style import CARDINAL, INK


class Kind(NamedTuple):
    """The marker and the lightness of the square tell kinds apart in grey."""

    name: str
    square: str
    marker: str
    ink: str


KINDS = [
    Kind("ordinary step", "#a8d8d8", "none", INK),
    Kind("fall (terminated)", CARDINAL, "X", "white"),
    Kind("clock (truncated)", "#e8a830", ">", "black"),
    Kind("reset step", "white", "o", "white"),
]
ORDINARY, FALL, CLOCK, RESET = range(len(KINDS))


def kinds_of(terminated: ArrayLike, truncated: ArrayLike) -> np.ndarray:
    """Each step's place in KINDS, in a rollout that starts afresh. A fall at the time limit is a fall."""
    kinds = np.select([np.asarray(terminated, bool), np.asarray(truncated, bool)], [FALL, CLOCK], ORDINARY)
    kinds[1:][kinds[:-1] != ORDINARY] = RESET
    return kinds


def plot_grid(terminated: ArrayLike, truncated: ArrayLike) -> None:
    """The flags are (steps, copies). Time runs to the right, so each copy is a row."""
    kinds = kinds_of(terminated, truncated)
    steps, copies = kinds.shape
    _, ax = plt.subplots(figsize=(8.5, 0.6 + 0.4 * copies))
    ax.pcolormesh(
        np.arange(steps),
        np.arange(copies),
        kinds.T,
        cmap=ListedColormap([kind.square for kind in KINDS]),
        vmin=0,
        vmax=len(KINDS) - 1,
        edgecolors="white",
        linewidth=1.5,
    )
    keys = []
    for number, kind in enumerate(KINDS):
        step, copy = np.nonzero(kinds == number)
        edge = INK if number == RESET else kind.square
        (mark,) = ax.plot(step, copy, linestyle="none", marker=kind.marker, ms=10, color=kind.ink, mec=edge)
        keys.append((Line2D([], [], marker="s", markersize=15, color=kind.square, linestyle="none"), mark))
    ax.set(xlabel="step", ylabel="copy", yticks=range(copies), ylim=(copies - 0.5, -0.5))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    names = [kind.name for kind in KINDS]
    ax.legend(
        keys,
        names,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=4,
        columnspacing=0.8,
        handletextpad=0.2,
        borderaxespad=0,
    )
