"""Compiled stand-ins for the notebook's `play`: for one run of its own network, and for many runs at once."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn

from ..many_seeds.networks import cut_like, joined
from ..many_seeds.policies import Policies
from .run import Recipe, Run, Watched

CHECK_EVERY = 200  # episodes
FINE = 2.0**30


class NotTheSame(Exception):
    """A stand-in gave another result than the code that it stands in for."""


def steady(weights: Tensor) -> None:
    """Round to nine decimals, before last bits that differ between computers can grow into other runs."""
    values = weights.detach().numpy()
    values *= FINE
    np.rint(values, out=values)
    values /= FINE


def as_row(policy: nn.Module) -> np.ndarray:
    return joined(list(policy.parameters()))


def load(policy: nn.Module, row: np.ndarray) -> None:
    parameters = list(policy.parameters())
    for weights, part in zip(parameters, cut_like(parameters, row), strict=True):
        weights.detach().numpy()[...] = part


def widths_of(policy: nn.Module) -> list[int]:
    """Of its hidden layers, if it is a plain stack of them. If it is not, playing will show that."""
    return [len(weights) for weights in policy.parameters() if weights.ndim == 2][:-1]


def portable_start(policy: nn.Module, drawn: np.ndarray) -> np.ndarray:
    """`nn.Linear` draws its weights an ulp apart on some computers. `Policies` draws the same on all."""
    typed = as_row(policy)
    return np.where(np.abs(typed - drawn) < 2e-7, drawn, typed)


def packed_like(example: Any, values: Tensor) -> Any:
    """`values` as a tensor, an array or a list, whichever the typed `play` returns."""
    if isinstance(example, Tensor):
        return values if values.dtype == example.dtype else values.to(example.dtype)
    if isinstance(example, np.ndarray):
        return values.numpy().astype(example.dtype)
    return list(values) if values.requires_grad or values.ndim > 1 else values.tolist()


def unpacked(values: Any) -> Tensor:
    if isinstance(values, Tensor):
        return values.double()
    return torch.stack([torch.as_tensor(value) for value in values]).double()


class Borrowing(Policies):
    """Plays with the weights of another network, which its gradients flow back to."""

    def borrow(self, weights: Sequence[Tensor]) -> None:
        self.borrowed = list(weights)
        self.row = joined(weights).reshape(1, len(self._layout[1]))

    def _in_use(self) -> list[Tensor]:
        return self.borrowed

    def _rows(self, weights: list[Tensor]) -> np.ndarray:
        return self.row


class PlayOne:
    """The loop gets the notebook's own network and the typed shapes, so any style of update works.

    Now and then the typed `play` is given the same weights and random numbers, and must agree.
    """

    def __init__(self, recipe: Recipe, seed: int, activation: str, rounding: bool) -> None:
        self.recipe, self.activation, self.rounding = recipe, activation, rounding
        self.policy, self.env = recipe.start(seed)
        self.compiled = Borrowing([seed], widths_of(self.policy), activation, recipe.env)
        self.parameters = list(self.policy.parameters())
        self.draws_owed = 0
        self.kinds_checked: set[tuple[int, bool]] = set()
        self.example: Any = None  # of what the typed `play` returns
        if rounding:
            load(self.policy, portable_start(self.policy, as_row(self.compiled)))

    def __call__(self, policy: nn.Module, env: Watched, seed: int) -> tuple[Any, Any]:
        env.before_episode(env.returns)
        parameters = self.parameters if policy is self.policy else list(policy.parameters())
        if self.rounding:
            for weights in parameters:
                steady(weights)
        self.compiled.borrow(parameters)
        episodes = self.compiled.play(seed)
        log_probs = self.compiled.log_prob(episodes).view(-1)
        rewards = episodes.rewards.view(-1)
        capped = bool(episodes.capped)
        kind = episodes.steps.bit_length(), capped
        if len(env.returns) % CHECK_EVERY == 0 or kind not in self.kinds_checked:
            self.check(policy, env.env, seed, log_probs, rewards)
            self.kinds_checked.add(kind)
        else:
            self.draws_owed += episodes.steps * self.compiled.sizes[-1]
        env.returns.append(sum(rewards.tolist()))
        env.capped += capped
        return packed_like(self.example[0], log_probs), packed_like(self.example[1], rewards)

    def catch_up(self) -> None:
        """Bring torch's generator to where the typed `play` would have left it."""
        while self.draws_owed:
            self.draws_owed -= len(torch.rand(min(self.draws_owed, 100_000), dtype=torch.float64))

    def check(self, policy: nn.Module, env: gym.Env, seed: int, log_probs: Tensor, rewards: Tensor) -> None:
        def facts(log_probs: Tensor, rewards: Tensor) -> list[Tensor]:
            if not log_probs.requires_grad:
                return [rewards, log_probs]
            learning = [weights for weights in policy.parameters() if weights.requires_grad]
            return [rewards, log_probs, *torch.autograd.grad(log_probs.sum(), learning, retain_graph=True)]

        self.catch_up()
        self.example = self.recipe.play(policy, env, seed)
        typed = facts(*map(unpacked, self.example))
        for theirs, ours in zip(typed, facts(log_probs, rewards), strict=True):
            room = 1e-4 * (1 + theirs.abs().max())  # for a typed `play` that works in float32
            if theirs.shape != ours.shape or not (theirs - ours).abs().max() < room:
                raise NotTheSame


class PlayMany:
    """Tensors gain a last axis, with a run in each column. The first must play as it did alone."""

    def __init__(self, recipe: Recipe, seeds: Sequence[int], alone: PlayOne) -> None:
        self.recipe, self.alone = recipe, alone
        self.policies = Policies(seeds, widths_of(alone.policy), alone.activation, recipe.env)
        self.networks = []
        for row, seed in zip(self.policies.weights.detach().numpy(), seeds, strict=True):
            torch.default_generator.manual_seed(seed)
            self.networks.append(recipe.make_policy())
            row[:] = portable_start(self.networks[-1], row)
        self.returns: list[np.ndarray] = []
        self.capped = np.zeros(len(seeds), dtype=int)

    def __call__(self, policies: Policies, env: Watched, seed: int) -> tuple[Any, Any]:
        env.before_episode(self.returns)
        steady(policies.weights)
        episodes = policies.play(seed)
        returns = episodes.returns().numpy()
        if returns[0] != self.alone.env.returns[len(self.returns)]:
            raise NotTheSame
        self.returns.append(returns)
        self.capped += episodes.capped.numpy()
        log_probs, rewards = self.alone.example
        return packed_like(log_probs, policies.log_prob(episodes).T), packed_like(rewards, episodes.rewards.T)

    def runs(self) -> list[Run]:
        runs, returns = [], np.transpose(self.returns)
        for row, (seed, network) in enumerate(zip(self.policies.seeds, self.networks, strict=True)):
            load(network, self.policies.weights[row].detach().numpy())
            generator = torch.Generator().manual_seed(seed).get_state()
            runs.append(Run(self.recipe, seed, returns[row], int(self.capped[row]), network, generator))
        return runs
