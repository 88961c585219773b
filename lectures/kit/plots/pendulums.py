"""Pendulums: animated side by side, and maps over their angle and speed."""

from collections.abc import Callable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from throw_sim.animation import Animation, record

from .style import TEAL

STEP_MS, STEPS_PER_FRAME, STEPS_PER_ARROW, MAX_SPEED = 50, 2, 3, 8


def animate_pendulums(episodes: Mapping[str, ArrayLike]) -> Animation:
    """Each titled episode, given as its (steps, 3) observations, in real time."""
    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    paths = [np.asarray(states) for states in episodes.values()]
    rods = []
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
    cos, sin, speed = np.asarray(path).T
    angle = np.unwrap(np.arctan2(sin, cos))  # so that the path stays in one piece
    middle = (angle.max() + angle.min()) / 2
    reach = max(np.pi, np.ptp(angle) / 2 + 0.5)
    angles, speeds = np.meshgrid(
        np.linspace(-reach, reach, 90) + middle, np.linspace(-MAX_SPEED, MAX_SPEED, 90)
    )
    observations = np.stack([np.cos(angles), np.sin(angles), speeds], axis=-1).astype(np.float32)
    quarters = np.arange(np.ceil(angles.min() / (np.pi / 2)), angles.max() / (np.pi / 2)).astype(int)
    if len(quarters) >= 7:  # too many to label them all
        quarters = quarters[quarters % 4 == 0]

    figure, axes = plt.subplots(
        1, len(maps), sharey=True, figsize=(7.5, 3.6), layout="constrained", squeeze=False
    )
    for ax, (title, function) in zip(axes[0], maps.items(), strict=True):
        values = np.asarray(function(observations)).reshape(angles.shape)
        figure.colorbar(ax.contourf(angles, speeds, values, 8, cmap="viridis"))
        draw_path(ax, angle, speed)
        ax.set_xticks(quarters * np.pi / 2, [["up", "left", "down", "right"][q % 4] for q in quarters])
        ax.set(title=title, xlabel="where the pendulum points")
    axes[0, 0].set_ylabel("speed (rad/s)")


def draw_path(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    outlined: dict[str, Any] = {"color": "white", "edgecolor": "black", "linewidth": 0.6}
    x_at, y_at = x[::STEPS_PER_ARROW], y[::STEPS_PER_ARROW]
    moves = np.diff(x_at), np.diff(y_at)
    ax.quiver(x_at[:-1], y_at[:-1], *moves, angles="xy", scale_units="xy", scale=1, width=0.014, **outlined)
    ax.scatter(x[0], y[0], 90, marker="o", **outlined)
    ax.scatter(x[-1], y[-1], 260, marker="*", **outlined)
