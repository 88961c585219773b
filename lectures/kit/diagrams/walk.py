"""For lecture 05: a walk along a plank, the backups that it offers, and what λ does to an estimate."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..style import CARDINAL, GRAY, INK, METHODS, TEAL, legend_above

CRITIC = METHODS["critic"].colour
MOST_BACKUPS = 9


def node(
    ax: Axes, x: float, y: float, text: str, fill: str = "white", shape: str = "o", size: int = 23
) -> None:
    ax.plot(x, y, shape, markersize=size, color=fill, markeredgecolor=INK, markeredgewidth=1.5, clip_on=False)
    ax.text(x, y, text, ha="center", va="center", color="black" if fill in ("white", GRAY) else "white")


def arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float], gap: float) -> None:
    style = {"arrowstyle": "-|>", "color": INK, "linewidth": 1.5, "shrinkA": gap, "shrinkB": gap}
    ax.annotate("", end, start, arrowprops=style)


def plot_walk(path: Sequence[int], end: int) -> None:
    """The plank's squares from 0 to `end`, and under them the steps of one walk."""
    _, ax = plt.subplots()
    ax.set_axis_off()
    steps = len(path) - 1
    ax.set(xlim=(-0.8, end + 0.8), ylim=(1.05, -0.55))
    for square in range(end + 1):
        node(ax, square, -0.2, str(square), {0: CARDINAL, end: TEAL}.get(square, "white"), "s", 36)
        ax.plot([square, square], [0, 1.05], color=GRAY, linewidth=1)
    ax.text(0, -0.45, "ends, pays 0", ha="center")
    ax.text(end, -0.45, "ends, pays 1", ha="center")
    ax.text(path[0], -0.45, "start", ha="center")
    for t in range(steps):
        arrow(ax, (path[t], 0.05 + 0.95 * t / steps), (path[t + 1], 0.05 + 0.95 * (t + 1) / steps), gap=0)


def plot_backups(path: Sequence[int], lam: float) -> None:
    """A row for each n: so many real steps and then the critic's guess, beside that row's share in GAE."""
    steps = len(path) - 1
    shown = [*range(1, min(steps, MOST_BACKUPS)), steps]
    _, (ax, bars) = plt.subplots(
        1, 2, sharey=True, width_ratios=[3, 1], figsize=(7.5, 4.1), layout="constrained"
    )
    for row, n in enumerate(shown):
        for t in range(n):
            node(ax, t, row, str(path[t]))
            arrow(ax, (t, row), (t + 1, row), gap=12)
        node(ax, n, row, str(path[n]), *((GRAY, "s") if n == steps else (CRITIC, "o")))
    shares = [lam ** (n - 1) * (1 if n == steps else 1 - lam) for n in shown]
    bars.bar_label(bars.barh(range(len(shown)), shares, color=CRITIC), fmt=" %.2f")
    ax.set_yticks(range(len(shown)), [f"n = {n}" for n in shown])
    ax.set(xlim=(-0.5, steps + 0.5), ylim=(len(shown) - 0.5, -0.5))
    ax.set_title("real steps, then the critic's guess (dark)")
    bars.set(title=f"share at λ = {lam:g}", xlim=(0, 1.5 * max(shares)))
    for panel in [ax, bars]:
        panel.set(frame_on=False, xticks=[])
        panel.tick_params(length=0)


def plot_bias_and_noise(estimates: Mapping[float, ArrayLike], truth: float, batch: int) -> None:
    """For each λ, where single estimates fall, and the typical error of a batch's average."""
    lams = list(estimates)
    values = np.array(list(estimates.values()))
    means, spreads = values.mean(1), values.std(1)
    bias, noise = np.abs(means - truth), spreads / np.sqrt(batch)
    _, (single, average) = plt.subplots(1, 2, figsize=(7.5, 3.6), layout="constrained")
    single.fill_between(lams, means - spreads, means + spreads, color=CRITIC, alpha=0.2, label="spread")
    single.plot(lams, means, "s-", color=CRITIC, label="mean")
    single.axhline(truth, color="black", linestyle="--", linewidth=1.5, label="truth")
    single.set(xlabel="λ", ylabel="one estimate")
    average.plot(lams, bias, "--", color=CARDINAL, label="bias")
    average.plot(lams, noise, ":", color=TEAL, label="noise")
    average.plot(lams, np.hypot(bias, noise), "s-", color=CRITIC, label="both")
    average.set(xlabel="λ", ylabel=f"error of an average of {batch}")
    for ax in [single, average]:
        legend_above(ax, handlelength=1.2, columnspacing=0.7)
