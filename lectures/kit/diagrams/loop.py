"""The agent and its environment."""

import matplotlib.pyplot as plt
import numpy as np

from ..plots.style import CARDINAL, TEAL
from ..scores import Episode


def plot_loop(episode: Episode, t: int = 0) -> None:
    """What passed between the two at step t of an episode."""
    _, ax = plt.subplots(figsize=(7.5, 2.7))
    ax.set(xlim=(0, 10), ylim=(-2, 2))
    ax.set_axis_off()
    for x, text, colour in [
        (1.3, "agent\nthe policy $\\pi$", TEAL),
        (8.6, "environment\nthe physics", CARDINAL),
    ]:
        box = {"boxstyle": "round,pad=0.7", "facecolor": "white", "edgecolor": colour, "linewidth": 3}
        ax.text(x, 0, text, ha="center", va="center", fontsize="large", bbox=box)
    arrow = {"arrowstyle": "-|>", "mutation_scale": 25, "linewidth": 2.2, "connectionstyle": "arc3,rad=-0.2"}
    ax.annotate("", (7.4, 0.5), (2.5, 0.5), arrowprops=arrow | {"color": TEAL})
    ax.annotate("", (2.5, -0.5), (7.4, -0.5), arrowprops=arrow | {"color": CARDINAL})
    state = ", ".join(f"{number:.2f}" for number in np.ravel(episode.states[t + 1]))
    ax.text(5, 1.5, f"action $a_{{{t}}}$ = {episode.actions[t]}", ha="center", fontsize="large")
    answer = f"reward $r_{{{t}}}$ = {episode.rewards[t]:g},  next state $s_{{{t + 1}}}$ = ({state})"
    ax.text(5, -1.8, answer, ha="center", fontsize="large")
