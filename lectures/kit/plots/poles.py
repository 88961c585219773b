"""Carts and poles, animated side by side."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from throw_sim.animation import Animation, record

from ..many_seeds.environments import step_limit
from ..scores import is_cartpole
from .style import CARDINAL, GRAY, TEAL

STEP_MS, STEPS_PER_FRAME = 20, 4
CART_WIDTH, CART_HEIGHT = 0.5, 0.25


class Stage:
    """One panel: a track, and the cart and pole of one episode."""

    def __init__(self, ax: Axes, title: str, states: np.ndarray, reach: float, env: Any) -> None:
        self.states = states
        self.length = 2 * env.unwrapped.length
        self.fell = len(states) != step_limit(env)
        ax.set(xlim=(-reach, reach), ylim=(-0.1, 1.25 * reach), aspect="equal")
        ax.set(title=title, xlabel="cart position (m)", yticks=[])
        ax.plot(np.array([-1, 1]) * env.unwrapped.x_threshold, [0, 0], color=GRAY, linewidth=4, scalex=False)
        self.cart = Rectangle((0, 0), CART_WIDTH, CART_HEIGHT, color="#555555")
        ax.add_artist(self.cart)
        (self.pole,) = ax.plot([], [], linewidth=7, solid_capstyle="round")
        self.counter = ax.text(0.04, 0.88, "", transform=ax.transAxes)

    def show(self, step: int) -> list[Artist]:
        over = step >= len(self.states)
        x, _, angle, _ = self.states[min(step, len(self.states) - 1)]
        self.cart.set_x(x - CART_WIDTH / 2)
        self.pole.set_data(
            [x, x + self.length * np.sin(angle)], [CART_HEIGHT, CART_HEIGHT + self.length * np.cos(angle)]
        )
        self.pole.set_color(CARDINAL if over and self.fell else TEAL)
        self.counter.set_text(f"ended after {len(self.states)} steps" if over else f"step {step}")
        return [self.cart, self.pole, self.counter]


def animate_poles(episodes: Mapping[str, ArrayLike], env: gym.Env | None = None) -> Animation | None:
    """Each titled episode, given as its (steps, 4) states in `env` or the usual CartPole, in real time."""
    cartpole: Any = env or gym.make("CartPole-v1")
    paths = {title: np.asarray(states, dtype=float) for title, states in episodes.items()}
    if not is_cartpole(cartpole) or any(states.shape[1:] != (4,) for states in paths.values()):
        print("These are not CartPole states, so there is no pole to draw.")  # and Run All can carry on
        return None
    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    axes = figure.subplots(1, len(paths), squeeze=False)[0]
    furthest = max(np.abs(states[:, 0]).max() for states in paths.values())
    reach = max(2.2 * cartpole.unwrapped.length, furthest) + CART_WIDTH / 2
    stages = [Stage(ax, *episode, reach, cartpole) for ax, episode in zip(axes, paths.items(), strict=True)]
    steps = range(0, max(map(len, paths.values())) + STEPS_PER_FRAME, STEPS_PER_FRAME)

    def draw(step: int) -> list[Artist]:
        return [artist for stage in stages for artist in stage.show(step)]

    return record(" and ".join(paths), figure, draw, steps, STEP_MS * STEPS_PER_FRAME)
