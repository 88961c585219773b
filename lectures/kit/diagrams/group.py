"""For lecture 09: a group of answers to one prompt, coloured by advantage."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from ..plots.style import CARDINAL, GRAY, TEAL


def plot_group(prompt: str, answers: Sequence[str], rewards: ArrayLike, advantages: ArrayLike) -> None:
    """A row of tokens for each answer. Those that are made more likely are filled, and the rest outlined."""
    rows = [answer.split() for answer in answers]
    right = max(map(len, rows)) + 0.9
    _, ax = plt.subplots(figsize=(7.5, 0.6 + 0.42 * len(rows)))
    ax.set(xlim=(-0.6, right + 2.6), ylim=(len(rows) - 0.4, -1.3))
    ax.set_axis_off()
    ax.text(-0.45, -1, f"answers to  {prompt}", va="center")
    ax.text(right, -1, "reward", ha="center", va="center")
    ax.text(right + 1.6, -1, "advantage", ha="center", va="center")
    for y, (tokens, reward, advantage) in enumerate(
        zip(rows, np.ravel(rewards), np.ravel(advantages), strict=True)
    ):
        colour = {1: TEAL, -1: CARDINAL}.get(np.sign(advantage), GRAY)
        fill, ink = (colour, "white") if advantage > 0 else ("white", "black")
        for x, token in enumerate(tokens):
            ax.add_patch(
                Rectangle((x - 0.45, y - 0.4), 0.9, 0.8, facecolor=fill, edgecolor=colour, linewidth=2)
            )
            ax.text(x, y, token, ha="center", va="center", color=ink, fontsize="large")
        ax.text(right, y, f"{reward:g}", ha="center", va="center", fontsize="large")
        ax.text(right + 1.6, y, f"{advantage:+.2f}", ha="center", va="center", color=colour, fontsize="large")
