"""One run of the notebook's loop, which keeps its own settings and results so that no figure can mix two."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import nn

from .. import scores
from ..errors import check_whole
from ..many_seeds.environments import step_limit
from ..many_seeds.networks import MAX_SEED
from ..plots import curves
from ..plots.style import RETURN
from ..waiting import progress
from .recipe import GRID, Played, Recipe, as_typed, muted, resume_sampling

REPORT_EVERY = 200


@dataclass(repr=False)
class Run:
    recipe: Recipe
    seed: int
    returns: np.ndarray  # as `reinforce` gave them
    paid: float  # by the environment, in all
    capped: int  # the episodes that reached the step limit
    policy: nn.Module
    generator: torch.Tensor  # torch's, `draws` before the end of training
    draws: int = 0

    def __repr__(self) -> str:
        return f"Run(lr={self.lr:g}, seed={self.seed}, last={self.last:.1f})"

    @property
    def lr(self) -> float:
        return self.recipe.lr

    @property
    def first(self) -> float:
        """The mean of the first 50 returns."""
        return float(self.returns[: curves.WINDOW].mean())

    @property
    def last(self) -> float:
        """The mean of the last 50 returns."""
        return float(self.returns[-curves.WINDOW :].mean())

    @property
    def env(self) -> gym.Env:
        return self.recipe.env

    @property
    def as_paid(self) -> bool:
        """Whether the returns are the environment's own, with no bonus or penalty."""
        return bool(np.isclose(self.returns.sum(), self.paid, rtol=1e-7))

    @property
    def yardsticks(self) -> scores.Yardsticks:
        """For returns of the loop's own making, the loop scores a policy whose steps are rounded away."""
        if self.as_paid:
            return scores.yardsticks(self.env)
        with as_typed(), muted():
            untrained = typed_run(replace(self.recipe, lr=GRID**2, n_episodes=200), self.seed)
        return scores.Yardsticks(untrained.returns.mean(), None)

    @property
    def scale(self) -> tuple[float | None, str]:
        return self.recipe.scale if self.as_paid else (None, "return")

    @property
    def unit(self) -> str:
        return self.scale[1]

    def summary(self) -> str:
        window = min(curves.WINDOW, len(self.returns))
        positive = min(self.first, self.last) > 0
        gain = f"{self.last / self.first:.1f}x" if positive else f"{self.last - self.first:+.1f}"
        return (
            f"first {window} episodes: {self.first:.1f}, last {window}: {self.last:.1f} ({self.yardsticks})\n"
            f"improvement: {gain}; episodes that reached the cap: {self.capped}"
        )

    def compared_with(self, other: "Run") -> str:
        """How far two runs of one rate and seed agree."""
        count = min(len(self.returns), len(other.returns))
        same = int(np.cumprod(self.returns[:count] == other.returns[:count]).sum())
        text = f"{same} of {len(self.returns)} returns are the same as in the main run"
        if same < count:
            text += ", and then they part. Either something was edited since, or rounding has grown."
        return text

    def play(self, seeds: Collection[int], trained: bool = True) -> list[Played]:
        """Sampled episodes of the frozen policy. They repeat, whatever else has drawn random numbers."""
        with as_typed(), torch.no_grad():
            untrained, env = self.recipe.start(self.seed)
            policy = self.policy if trained else untrained
            resume_sampling(self.generator, self.draws)
            return [self.recipe.episode(policy, env, seed) for seed in progress(seeds, "episodes")]


def typed_run(recipe: Recipe, seed: int, play: Callable | None = None) -> Run:
    policy, env = recipe.start(seed)
    returns = np.array(recipe.learn(policy, env, play or recipe.play), dtype=float)
    return Run(recipe, seed, returns, env.paid, env.capped, policy, torch.get_rng_state())


def train(
    make_policy: Callable,
    env: gym.Env,
    play: Callable,
    reinforce: Callable,
    lr: float,
    n_episodes: int,
    seed: int,
) -> Run:
    """Seed torch, make a policy and call `reinforce`, under a learning curve that draws itself."""

    def play_and_show(*arguments: Any, **options: Any) -> Any:
        _, rewards = outcome = play(*arguments, **options)
        so_far.append(float(sum(rewards)))
        curve.update(so_far)
        if len(so_far) % REPORT_EVERY == 0:
            print(f"episode {len(so_far):4}: mean of the last 100 returns {np.mean(so_far[-100:]):5.1f}")
        return outcome

    recipe = Recipe(make_policy, env, play, reinforce, lr, n_episodes)
    seed = check_whole(seed, "The seed", 0, MAX_SEED)
    hand_coded, unit = recipe.scale
    top = step_limit(env) if unit == RETURN else None
    curve = curves.LiveCurve(n_episodes, hand_coded, unit, top or 0)
    so_far: list[float] = []
    with as_typed():
        run = typed_run(recipe, seed, play_and_show)
    curve.hand_coded, curve.unit = run.scale
    curve.draw(list(run.returns))
    return run
