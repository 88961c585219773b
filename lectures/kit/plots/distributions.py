"""How returns and seeds are spread, and the clipped objective."""

import itertools
from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike

from .style import CARDINAL, GRAY, RETURN, TEAL, legend_above

HATCHES = ["/////", "", "...."]  # to tell bars apart in grey


def plot_histogram(returns: ArrayLike, unit: str = RETURN) -> None:
    """Returns in 20 bins that reach to zero, with their mean dashed."""
    returns = np.asarray(returns)
    _, ax = plt.subplots()
    reach = min(0, returns.min()), max(0, returns.max())
    ax.hist(returns, bins=20, range=reach, color=TEAL, edgecolor="white", label="episodes")
    ax.axvline(returns.mean(), color="black", linestyle="--", label=f"mean, {returns.mean():.1f}")
    ax.set(xlabel=unit, ylabel="episodes")
    legend_above(ax)


def plot_seeds(scores: Mapping[str, ArrayLike], xlabel: str, mark: tuple[str, float] | None = None) -> None:
    """A row per label and a dot per seed, over the row's median and the band of its middle half."""
    _, ax = plt.subplots()
    ax.use_sticky_edges = False
    for row, values in enumerate(map(np.asarray, scores.values())):
        low, median, high = np.percentile(values, [25, 50, 75])
        (dots,) = ax.plot(values, row + np.linspace(-0.25, 0.25, len(values)), "o", color=TEAL, markersize=5)
        box = ax.barh(row, high - low, left=low, height=0.7, color=GRAY)
        (line,) = ax.plot([median, median], [row - 0.35, row + 0.35], color=CARDINAL)
    if mark:
        ax.axvline(mark[1], color="black", linestyle="--", linewidth=1.5, label=mark[0])
    dots.set_label("one seed")
    line.set_label("median")
    box.set_label("middle half")
    ax.set_yticks(range(len(scores)), list(scores))
    ax.set(xlabel=xlabel, ylim=(len(scores) - 0.5, -0.5))
    legend_above(ax)


def plot_shares(scores: Mapping[str, ArrayLike], xlabel: str) -> None:
    """A histogram per label, stacked where they meet."""
    _, ax = plt.subplots()
    ax.hist(list(scores.values()), bins=50, label=list(scores), stacked=True)
    for bars, hatch in zip(ax.containers, itertools.cycle(HATCHES)):
        plt.setp(bars, hatch=hatch, edgecolor="white", linewidth=0)
    ax.set(xlabel=xlabel, ylabel="episodes")
    legend_above(ax)


def plot_objectives(ratios: ArrayLike, panels: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> None:
    """A panel per title, holding the (plain, clipped) objective against the ratio."""
    figure, axes = plt.subplots(1, len(panels), layout="constrained")
    for ax, (title, (plain, clipped)) in zip(axes, panels.items(), strict=True):
        lines = ax.plot(ratios, plain, color=GRAY, linewidth=6) + ax.plot(ratios, clipped, color=TEAL)
        ax.set(title=title, xlabel="probability ratio")
    axes[0].set_ylabel("objective")
    figure.legend(lines, ["not clipped", "clipped"], loc="outside upper center", ncols=2)
