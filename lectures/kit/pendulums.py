"""Pendulums: animated side by side, and maps over their angle and speed."""

from collections.abc import Callable, Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from throw_sim.animation import Animation, record

from .style import TEAL

STEP_MS, STEPS_PER_FRAME, MAX_SPEED = 50, 2, 8


def animate_pendulums(episodes: Mapping[str, ArrayLike]) -> Animation:
    """Each titled episode, given as its (steps, 3) observations, in real time."""
    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    paths, rods = [np.asarray(states) for states in episodes.values()], []
    for ax, title in zip(figure.subplots(1, len(paths), squeeze=False)[0], episodes, strict=True):
        ax.set(title=title, xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect="equal", xticks=[], yticks=[])
        ax.plot(0, 0, "o", color="black", markersize=18)
        rods += ax.plot([], [], color=TEAL, linewidth=9, solid_capstyle="round")

    def draw(step: int) -> list[Artist]:
        for rod, (cos, sin, _) in zip(rods, (path[step] for path in paths), strict=True):
            rod.set_data([0, -sin], [0, cos])
        return list(rods)

    frames = range(0, min(map(len, paths)), STEPS_PER_FRAME)
    return record(" and ".join(episodes), figure, draw, frames, STEP_MS * STEPS_PER_FRAME)


def plot_maps(maps: Mapping[str, Callable[[np.ndarray], ArrayLike]], path: ArrayLike) -> None:
    """Each titled function of the observation, over angle and speed, under one episode's `path`."""
    figure, axes = plt.subplots(1, len(maps), sharey=True, layout="constrained", squeeze=False)
    angles, speeds = np.meshgrid(np.linspace(-np.pi, np.pi, 90), np.linspace(-MAX_SPEED, MAX_SPEED, 90))
    observations = np.stack([np.cos(angles), np.sin(angles), speeds], axis=-1).astype(np.float32)
    cos, sin, speed = np.asarray(path).T
    for ax, (title, function) in zip(axes[0], maps.items(), strict=True):
        values = np.asarray(function(observations)).reshape(angles.shape)
        signed = values.min() < -values.max() / 2 < 0 < -values.min() / 2 < values.max()
        figure.colorbar(
            ax.contourf(np.degrees(angles), speeds, values, 12, cmap="coolwarm" if signed else "viridis")
        )
        ax.plot(
            np.degrees(np.arctan2(sin, cos)), speed, "o", color="white", markeredgecolor="black", markersize=4
        )
        ax.set(title=title, xlabel="angle from upright (degrees)", xticks=[-180, -90, 0, 90, 180])
    axes[0, 0].set_ylabel("speed (rad/s)")
