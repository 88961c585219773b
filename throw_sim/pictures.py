"""Pictures of the cup throw. Colours C0 and C1 come from the style in use."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from . import physics
from .animation import Animation, record
from .physics import ARM_LENGTH, BALL_RADIUS, CUP_HEIGHT, CUP_RADIUS, CUP_X, CUP_Y, SHOULDER_HEIGHT

GRAY, BALL = "#c9c9c9", "#e07000"
SWING_FRAMES, POINTS_PER_FRAME, FRAME_MS = 8, 4, 50  # slow motion


def animate_throw(path: np.ndarray, in_cup: bool, outcome: str) -> Animation:
    """The swing and the flight, from the side and from above."""
    shoulder, hand = np.array([0, 0, SHOULDER_HEIGHT]), path[0]
    out = np.hypot(*hand[:2])
    angles = np.linspace(-0.3, np.arctan2(out, SHOULDER_HEIGHT - hand[2]), SWING_FRAMES)[:, None]
    hands = shoulder + ARM_LENGTH * np.hstack([np.sin(angles) * hand[:2] / out, -np.cos(angles)])
    flight = np.vstack([path[::POINTS_PER_FRAME], path[-1]])
    if in_cup:
        flight = np.vstack([flight, [*path[-1][:2], BALL_RADIUS]])
    balls = np.vstack([hands, flight])

    figure, side, above = stage(balls)
    views = [(side, [0, 2]), (above, [0, 1])]
    trails = [ax.plot([], [], ":", color=BALL)[0] for ax, _ in views]
    arms = [ax.plot([], [], "-o", color="#555555", linewidth=5)[0] for ax, _ in views]
    discs = [Circle((0, 0), BALL_RADIUS, color=BALL) for _ in views]
    for (ax, _), disc in zip(views, discs, strict=True):
        ax.add_artist(disc)
    verdict = side.text(0.98, 0.95, "", transform=side.transAxes, ha="right", va="top")

    def draw(frame: int) -> list[Artist]:
        for (_, axes), trail, arm, disc in zip(views, trails, arms, discs, strict=True):
            trail.set_data(*balls[SWING_FRAMES : frame + 1, axes].T)
            arm.set_data(*np.array([shoulder, hands[min(frame, SWING_FRAMES - 1)]])[:, axes].T)
            disc.set_center(tuple(balls[frame, axes]))
        verdict.set_text(outcome if frame == len(balls) - 1 else "")
        return [*trails, *arms, *discs, verdict]

    return record(outcome, figure, draw, range(len(balls)), FRAME_MS)


def stage(balls: np.ndarray) -> tuple[Figure, Axes, Axes]:
    """The two views, to one scale, with room for the cup and every position of the ball."""
    low = np.minimum(balls.min(axis=0) - 0.1, [-0.3, min(CUP_Y, 0) - 0.15, 0])
    high = np.maximum(balls.max(axis=0) + [0.1, 0.1, 0.18], [CUP_X + 0.2, max(CUP_Y, 0) + 0.15, 0.8])
    low[2] = 0
    length, width, height = high - low
    figure = Figure(figsize=(7.5, min(8, 0.9 + 6.4 * (height + width) / length)), layout="constrained")
    side, above = figure.subplots(2, sharex=True, height_ratios=[height, width])
    side.set(xlim=(low[0], high[0]), ylim=(0, high[2]), aspect="equal", ylabel="from the side\nheight (m)")
    above.set(ylim=(low[1], high[1]), aspect="equal", xlabel="ahead (m)", ylabel="from above\nleft (m)")
    side.plot([0, 0], [0, SHOULDER_HEIGHT], color=GRAY, linewidth=8, solid_capstyle="butt")
    side.plot(CUP_X + CUP_RADIUS * np.array([-1, -1, 1, 1]), [CUP_HEIGHT, 0, 0, CUP_HEIGHT], color="C1")
    above.add_patch(Circle((CUP_X, CUP_Y), CUP_RADIUS, fill=False, color="C1", linewidth=2))
    return figure, side, above


def arrow(
    ax: Axes, start: np.ndarray, vector: np.ndarray, colour: str, width: float, fill: str | None = None
) -> None:
    ax.quiver(
        *start,
        *vector,
        facecolor=fill or colour,
        edgecolor=colour,
        linewidth=1 if fill else 0,
        width=width,
        headwidth=3.5,
        angles="xy",
        scale_units="xy",
        scale=1,
    )


def plot_arrows(thetas: np.ndarray, rewards: np.ndarray, mu: np.ndarray) -> None:
    """Each throw's pull on μ in the (aim, power) plane, without and with the baseline."""
    figure, axes = plt.subplots(2, sharex=True, sharey=True, figsize=(7.5, 6.6), layout="constrained")
    points, centre = thetas[:, :2], mu[:2]
    reach = np.linalg.norm(points - centre, axis=1).mean()
    panels = {"weight: R": rewards, "weight: R − b (magnified)": rewards - rewards.mean()}
    for ax, (title, weights) in zip(axes, panels.items(), strict=True):
        pulls = weights[:, None] / np.abs(weights).max() * (points - centre)
        total = 1.3 * reach * pulls.sum(axis=0) / np.linalg.norm(pulls.sum(axis=0))
        arrow(ax, centre, total, "black", 0.012)
        # Filled against hollow, so that the two kinds differ in grey too.
        kinds = [(weights > 0, "C0", "C0", "attracts μ"), (weights <= 0, "C1", "white", "repels μ")]
        for chosen, colour, fill, label in kinds:
            ax.plot(*points[chosen].T, "o", color=colour, markerfacecolor=fill, markersize=8, label=label)
            for point, pull in zip(points[chosen], pulls[chosen], strict=True):
                ax.plot(*np.transpose([centre, point]), color=GRAY, linewidth=0.8, zorder=0)
                arrow(ax, centre, pull, colour, 0.006, fill)
        ax.plot(*centre, "s", color="black", markeredgecolor="white", markersize=9, label="μ")
        ax.update_datalim([*(centre + pulls), centre + total])
        ax.set(title=title, ylabel="power", aspect="equal")
    axes[1].set_xlabel("aim")
    figure.legend(*axes[1].get_legend_handles_labels(), loc="outside upper center", ncols=3)


def plot_sums(batches: np.ndarray, rewards: np.ndarray, truth: np.ndarray) -> None:
    """The direction of each batch's sum around μ = 0, without and with the baseline."""
    figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.9), layout="constrained")
    uphill = truth[:2] / np.linalg.norm(truth[:2])
    panels = {"weight: R": rewards, "weight: R − b": rewards - rewards.mean(axis=1, keepdims=True)}
    for ax, (title, weights) in zip(axes, panels.items(), strict=True):
        sums = (weights[..., None] * batches[..., :2]).sum(axis=1)
        directions = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        for direction in directions:
            arrow(ax, np.zeros(2), direction, "C0", 0.005)
        arrow(ax, np.zeros(2), 1.25 * uphill, "black", 0.02)
        ax.set(
            title=title,
            xlabel="aim",
            xlim=(-1.3, 1.3),
            ylim=(-1.3, 1.3),
            aspect="equal",
            xticks=[],
            yticks=[],
        )
        agreeing = (directions @ uphill > 0.5**0.5).sum()
        print(f"{title}: {agreeing} of {len(sums)} within 45° of uphill")
    axes[0].set_ylabel("power")


def plot_misses(rewards: np.ndarray, batch: int) -> None:
    """Every rollout's miss, and each batch's mean."""
    _, ax = plt.subplots()
    misses = -100 * np.asarray(rewards)
    numbers = np.arange(1, len(rewards) + 1)
    whole = len(misses) // batch * batch
    means = np.array([numbers, misses])[:, :whole].reshape(2, -1, batch).mean(axis=2)
    ax.plot(numbers, misses, ".", color=GRAY, label="one rollout")
    ax.plot(*means, color="C0", label="batch mean")
    ax.axhline(
        100 * (CUP_RADIUS - BALL_RADIUS), color="black", linestyle="--", linewidth=1.5, label="clearance"
    )
    ax.set(xlabel="rollout", ylabel="miss (cm)", xlim=(0, len(misses)), ylim=(0, None))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, borderaxespad=0)


def plot_landscape(path: np.ndarray) -> None:
    """Two slices of the reward through the end of μ's `path`, with the path drawn over them."""
    figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.8), layout="constrained")
    ranges = np.linspace(path.min(axis=0) - 1.2, path.max(axis=0) + 1.2, 120)
    slices = []
    for across in [0, 2]:
        thetas = np.tile(path[-1], (len(ranges), len(ranges), 1))
        thetas[..., across], thetas[..., 1] = np.meshgrid(ranges[:, across], ranges[:, 1])
        slices.append(100 * physics.rewards(thetas.reshape(-1, 3)).reshape(thetas.shape[:2]))
    levels = np.linspace(np.floor(np.min(slices) / 5) * 5, 0, 21)
    for ax, across, name, rewards in zip(axes, [0, 2], ["aim", "release"], slices, strict=True):
        shades = ax.contourf(ranges[:, across], ranges[:, 1], rewards, levels, cmap="viridis")
        ax.plot(path[:, across], path[:, 1], color="white", linewidth=5)  # sets the path off in grey
        ax.plot(path[:, across], path[:, 1], "-o", color="C1", markersize=3, label="μ")
        ax.plot(
            path[0, across],
            path[0, 1],
            "o",
            color="white",
            markeredgecolor="black",
            markersize=8,
            label="start",
        )
        ax.set_xlabel(name)
    axes[0].set_ylabel("power")
    figure.colorbar(shades, ax=axes, label="reward (cm)", ticks=levels[::4])
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
