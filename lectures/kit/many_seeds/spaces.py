"""What a network can make of an environment's observations and actions."""

from typing import NamedTuple

import gymnasium as gym
import numpy as np

from ..errors import BadSetting
from .environments import name_of

Array = np.ndarray
UNBOUNDED = 1e6  # a bound this far out only stands in for infinity
LARGEST_SEEN = 100
TINY, NARROW = 0.05, 0.5  # ranges too small for any one observation, and for the widest
RESCALE = "Bring them to about -1 to 1, with gym.wrappers.RescaleObservation or NormalizeObservation."


def input_size(env: gym.Env) -> int:
    if not env.observation_space.is_np_flattenable:
        raise BadSetting(f"{name_of(env)}'s observations cannot be made into a row of numbers.")
    return gym.spaces.flatdim(env.observation_space)


def check_observation_space(env: gym.Env) -> None:
    """A network sees little in a number that hardly varies, or that varies little for its size."""
    space = gym.spaces.flatten_space(env.observation_space)
    assert isinstance(space, gym.spaces.Box)
    ranges = list(zip(space.low.tolist(), space.high.tolist(), strict=True))
    all_narrow = all(high - low < NARROW for low, high in ranges)
    for low, high in ranges:
        nearest_zero = max(low, -high, 0)
        if all_narrow or 0 < high - low < max(TINY, nearest_zero):
            raise BadSetting(f"{name_of(env)} has observations from {low:g} to {high:g}. {RESCALE}")


def check_observation_sizes(env: gym.Env, seen: Array) -> None:
    """Judged by what is seen, as many environments declare far wider bounds than they reach."""
    if (largest := np.abs(seen).max()) > LARGEST_SEEN:
        raise BadSetting(f"{name_of(env)} has observations as large as {largest:.0f}. {RESCALE}")


class Gaussian(NamedTuple):
    """For each action: its mean is `middle + unit * output`, and its σ starts at `spread`."""

    middle: Array
    unit: Array
    spread: Array


def gaussian_for(env: gym.Env) -> Gaussian | None:
    """None stands for a softmax."""
    space = env.action_space
    if isinstance(space, gym.spaces.Discrete):
        return None
    if not (isinstance(space, gym.spaces.Box) and np.issubdtype(space.dtype, np.floating)):
        raise BadSetting(f"{name_of(env)}'s actions are {space}. Policies knows Discrete, and Box of floats.")
    columns = map(placed, space.low.ravel().tolist(), space.high.ravel().tolist())
    gaussian = Gaussian(*np.transpose(list(columns)))
    if (np.abs(gaussian.middle) > 1e4 * gaussian.spread).any():
        raise BadSetting(
            f"{name_of(env)}'s actions are too fine for float32. Use gym.wrappers.RescaleAction."
        )
    return gaussian


def placed(low: float, high: float) -> tuple[float, float, float]:
    """One action's middle, unit and spread. A range like Pendulum's, or a unit one, needs no scaling."""
    spread = (high - low) / 2
    if not 0 < spread < UNBOUNDED:
        return min(max(0.0, low + 1), high - 1), 1.0, 1.0
    unit = 1.0 if 1 <= spread <= 2 else spread
    return low + spread, unit, spread
