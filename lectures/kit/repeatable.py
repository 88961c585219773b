"""For lecture 08: makes plain torch and gymnasium give the same numbers on any computer."""

import functools
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

GRID = 2.0**20


class Rounded(gym.vector.VectorWrapper):
    """Rounds a classic-control task's state, wiping out the last-bit differences between computers."""

    def step(self, actions: Any) -> Any:
        cores: list[Any] = [env.unwrapped for env in getattr(self.unwrapped, "envs", [self])]
        for core in (core for core in cores if hasattr(core, "state")):
            core.state = np.rint(core.state * GRID) / GRID
        return self.env.step(actions)


def round_weights(optimizer: torch.optim.Optimizer, *_: Any) -> None:
    for group in optimizer.param_groups:
        for weights in group["params"]:
            weights.data.mul_(GRID).round_().div_(GRID)


@functools.cache
def repeat_everywhere() -> None:
    """From now on torch works in float64, and rounds the weights after every optimizer's step."""
    torch.set_default_dtype(torch.float64)
    register_optimizer_step_post_hook(round_weights)
