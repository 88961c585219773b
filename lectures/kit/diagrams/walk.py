"""For lecture 05: a walk along a plank, and the backups that it offers."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..plots.style import CARDINAL, GRAY, INK, METHODS, TEAL, legend_above

CRITIC = METHODS["critic"].colour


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
    for square, text in {0: "ends, pays 0", end: "ends, pays 1", path[0]: "start"}.items():
        ax.text(square, -0.45, text, ha="center")
    for t in range(steps):
        arrow(ax, (path[t], 0.05 + 0.95 * t / steps), (path[t + 1], 0.05 + 0.95 * (t + 1) / steps), gap=0)


def plot_backups(path: Sequence[int], guess: Sequence[float], lam: float) -> None:
    """A row for each n: so many real steps and then the critic's guess, beside that row's share in GAE."""
    steps = len(path) - 1
    _, (ax, bars) = plt.subplots(
        1, 2, sharey=True, width_ratios=[3, 1], figsize=(7.5, 4.1), layout="constrained"
    )
    for n in range(1, steps + 1):
        for t in range(n):
            node(ax, t, n, str(path[t]))
            arrow(ax, (t, n), (t + 1, n), gap=12)
            ax.text(t + 0.5, n - 0.1, f"+{path[t + 1] == len(guess) - 1:d}", ha="center")
        node(ax, n, n, str(path[n]), *((GRAY, "s") if n == steps else (CRITIC, "o")))
        ax.text(n + 0.3, n, f"+{guess[path[n]]:.2f}", va="center", color=CRITIC)
    rows = range(1, steps + 1)
    shares = [lam ** (n - 1) * (1 if n == steps else 1 - lam) for n in rows]
    bars.bar_label(bars.barh(rows, shares, color=CRITIC), fmt=" %.2f")
    ax.set_yticks(rows, [f"n = {n}" for n in rows])
    ax.set(xlim=(-0.5, steps + 1), ylim=(steps + 0.5, 0.5), title="real rewards, then the critic's guess")
    bars.set(title=f"share at λ = {lam:g}", xlim=(0, 1.5 * max(shares)))
    for panel in [ax, bars]:
        panel.set(frame_on=False, xticks=[])
        panel.tick_params(length=0)


def plot_lines(x: Sequence[float], lines: Mapping[str, ArrayLike], xlabel: str, ylabel: str) -> None:
    _, ax = plt.subplots()
    for (label, values), look in zip(lines.items(), ["o:", "^--", "s-", "D-."], strict=False):
        ax.plot(x, values, look, label=label)
    ax.set(xlabel=xlabel, ylabel=ylabel, xticks=x)
    legend_above(ax)
