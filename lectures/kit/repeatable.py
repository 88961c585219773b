"""For lecture 08: makes one run of plain torch and gymnasium give the same numbers on any computer."""

from collections.abc import Iterable
from typing import Any

import gymnasium as gym
import numpy as np
import torch

from .many_seeds.networks import GRID, round_to_grid


class Rounded(gym.vector.VectorWrapper):
    """Rounds a classic-control task's state, wiping out the last-bit differences between computers.

    Other tasks are left alone: their `state` may be a whole number, or finer than the grid.
    """

    def __init__(self, envs: gym.vector.VectorEnv) -> None:
        super().__init__(envs)
        cores: list[Any] = [env.unwrapped for env in getattr(envs.unwrapped, "envs", [envs])]
        self.cores = [core for core in cores if core.__module__.startswith("gymnasium.envs.classic_control")]

    def step(self, actions: Any) -> Any:
        for core in self.cores:
            core.state = np.rint(np.divide(core.state, GRID)) * GRID
        return self.env.step(actions)


def round_weights(optimizer: torch.optim.Optimizer, *_: Any) -> None:
    for group in optimizer.param_groups:
        for weights in group["params"]:
            round_to_grid(weights)


def rounded_adam(parameters: Iterable[torch.Tensor], **options: Any) -> torch.optim.Adam:
    """torch's Adam, which rounds its own weights after every step."""
    optimizer = torch.optim.Adam(parameters, **options)
    optimizer.register_step_post_hook(round_weights)
    return optimizer
