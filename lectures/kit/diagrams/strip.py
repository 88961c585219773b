"""An episode as a strip: a small picture of each state, and under it the weight that its action is given."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from ..plots.style import CARDINAL, INK, TEAL
from ..scores import Episode

PICTURES = 44  # across the whole figure
LEAN = 3  # a pole's angle is magnified so much


def draw_states(ax: Axes, episode: Episode, every: int) -> None:
    """A cart's pole over an arrow for its push, or a pendulum about its pivot. Other tasks get none."""
    ax.set_axis_off()
    ax.set_ylim(-1, 1)
    for t in range(len(episode.states) - 1, -1, -every):
        state = episode.states[t]
        if len(state) == 4:
            across = np.sin(LEAN * state[2])
            up = np.cos(LEAN * state[2])
            height = 24
            ax.plot(t, -0.75, ">" if episode.actions[t] else "<", color=INK, markersize=7, clip_on=False)
        elif len(state) == 3:
            across, up, height = -state[1], state[0], 13
        else:
            return
        rod = {"arrowstyle": "-", "linewidth": 2.2, "color": INK, "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", (t, -0.3), (height * across, height * up), textcoords="offset points", arrowprops=rod)
        ax.plot(t, -0.3, "o", color=INK, markersize=4, clip_on=False)


def draw_weights(ax: Axes, weights: Any, steps: int) -> None:
    values = np.asarray(weights, dtype=float).ravel()
    values = np.full(steps, values[0]) if values.size == 1 else values[:steps]
    colours = np.where(values >= 0, TEAL, CARDINAL)
    ax.bar(range(steps), values, width=0.75 if steps < 80 else 1, color=colours, linewidth=0)
    ax.axhline(0, color="black", linewidth=0.8)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(top=False, right=False, direction="out")
    ax.set_xlim(-1, steps + 1)
    ax.xaxis.get_major_locator().set_params(integer=True, nbins="auto", steps=[1, 2, 5, 10])  # type: ignore[call-arg]


def plot_strip(
    episodes: Sequence[Episode],
    weights: Mapping[str, Sequence[Any]],
    same_scale: Sequence[int] = (),
    lines_at: Sequence[float] = (),
) -> None:
    """Episodes side by side, with a row of bars for each rule.

    The rows `same_scale` share a scale, and have dashed `lines_at` these heights.
    `weights[rule][n]` belongs to episode n. It is one number, or one for each step.
    """
    lengths = [len(episode.rewards) for episode in episodes]
    every = math.ceil(sum(lengths) / (PICTURES if len(episodes[0].states[0]) == 4 else PICTURES / 2))
    figure, axes = plt.subplots(
        1 + len(weights),
        len(episodes),
        sharex="col",
        sharey="row",
        squeeze=False,
        figsize=(7.5, 1.5 + 1.05 * len(weights)),
        width_ratios=[length + 2 for length in lengths],
        height_ratios=[0.65, *[1] * len(weights)],
        layout="constrained",
    )
    for n, (episode, steps) in enumerate(zip(episodes, lengths, strict=True)):
        draw_states(axes[0, n], episode, every)
        axes[0, n].set_title(f"{steps} steps")
        axes[-1, n].set_xlabel("step")
        for row, (rule, values) in enumerate(weights.items(), 1):
            draw_weights(axes[row, n], values[n], steps)
            axes[row, 0].set_ylabel(rule, rotation=0, ha="right", va="center", fontsize="large")
    limits = [limit for row in same_scale for limit in axes[row + 1, 0].get_ylim()]
    for row in same_scale:
        axes[row + 1, 0].set_ylim(min(limits), max(limits))
        axes[row + 1, 0].hlines(lines_at, -1, lengths[0], color=INK, linestyle="--", linewidth=1)
    if every > 1:
        axes[0, 0].text(-0.02, 0, f"drawn every\n{every} steps", transform=axes[0, 0].transAxes, ha="right")
    figure.align_ylabels()
