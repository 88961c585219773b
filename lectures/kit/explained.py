"""Helpers that one lecture explains and later ones import. A test holds each to the lecture's own text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .curves import plot_rates
from .intervals import median_of


def discounted_sums(x: Tensor, factor: float) -> Tensor:
    """x[t] + factor * x[t + 1] + factor**2 * x[t + 2] + ..., for every step t."""
    sums, reach = x.clone(), 1
    while reach < x.shape[-1]:
        sums[..., :-reach] += factor**reach * sums[..., reach:]
        reach *= 2
    return sums


def descend(loss: Tensor, optimizer: torch.optim.Optimizer, *networks: Any) -> None:
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    for network in networks:
        network.round_weights()


def race(
    train: Callable[..., np.ndarray], methods: Mapping[str, dict], rates: Sequence[float]
) -> dict[str, np.ndarray]:
    """Try every method at every rate. Returns each one's runs at its best rate."""
    averages, best = {}, {}
    for name, settings in methods.items():
        tries = [train(lr, **settings) for lr in rates]
        averages[name] = [returns.mean(1) for returns in tries]
        winner = int(np.median(averages[name], axis=1).argmax())
        best[f"{name} at {rates[winner]:g}"] = tries[winner]
    plot_rates(rates, averages)
    return best


def summarise(batches: Mapping[str, np.ndarray]) -> None:
    print(f"{'':28} {'average return':24} last 50 episodes")
    for name, returns in batches.items():
        average, final = returns.mean(1), returns[:, -50:].mean(1)
        print(f"{name:28} {median_of(average):24} {median_of(final)}")


def advantages(
    rewards: Tensor, values: Tensor, next_values: Tensor, terminated: Tensor, gamma: float, lam: float
) -> Tensor:
    td_errors = rewards + gamma * next_values * ~terminated - values
    return discounted_sums(td_errors, gamma * lam)


def clipped_objective(ratio: Tensor, A: Tensor, clip: float) -> Tensor:
    return torch.minimum(ratio * A, ratio.clamp(1 - clip, 1 + clip) * A)
