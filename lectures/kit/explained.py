"""Helpers that one lecture explains and later ones import. A test holds each to the lecture's own text."""

from typing import Any

import torch
from torch import Tensor

from .. import kit
from .many_seeds.episodes import Episodes
from .many_seeds.policies import Critics


def descend(loss: Tensor, optimizer: torch.optim.Optimizer, *networks: Any) -> None:
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    for network in networks:
        network.round_weights()


def advantages(
    rewards: Tensor, values: Tensor, next_values: Tensor, terminated: Tensor, gamma: float, lam: float
) -> Tensor:
    td_errors = rewards + gamma * next_values * ~terminated - values
    return kit.discounted_sums(td_errors, gamma * lam)


def clipped_objective(ratio: Tensor, A: Tensor, clip: float) -> Tensor:
    return torch.minimum(ratio * A, ratio.clamp(1 - clip, 1 + clip) * A)


@torch.no_grad()
def judge(critics: Critics, episodes: Episodes, gamma: float, lam: float) -> tuple[Tensor, Tensor]:
    """Each step's advantage, and the critic's target."""
    V, next_V = critics.values(episodes), critics.next_values(episodes)
    A = advantages(episodes.rewards, V, next_V, episodes.terminated, gamma, lam)
    return A, V + A


def averaged(losses: Tensor, episodes: Episodes) -> Tensor:
    return (losses.sum(1) / episodes.lengths).sum()  # and added up over the runs


def fit(
    critics: Critics, optimizer: torch.optim.Optimizer, episodes: Episodes, targets: Tensor, steps: int
) -> None:
    for _ in range(steps):
        errors = (critics.values(episodes) - targets) ** 2
        descend(averaged(errors, episodes), optimizer, critics)
