"""One run of the notebook's loop, which keeps its own settings and results so that no figure can mix two."""

import contextlib
import copy
import random
import traceback
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import nn
from torch.distributions import Distribution

from .. import curves, scores
from ..errors import Diverged, OneLine, Stopped, check_rate, check_steps, check_whole, is_interrupt
from ..many_seeds.environments import step_limit
from ..many_seeds.networks import MAX_SEED
from ..style import RETURN
from ..waiting import progress
from .policy import sizes

Play = Callable[[Any, Any, int], Any]  # of a policy, an environment and a seed
MAX_EPISODES, REPORT_EVERY = 10_000_000, 200


@dataclass
class Recipe:
    """What stands in the notebook."""

    make_policy: Callable[[], nn.Module]
    env: gym.Env
    play: Play
    reinforce: Callable[[Any, gym.Env, Play, float, int], Any]
    lr: float
    n_episodes: int

    def __post_init__(self) -> None:
        sizes(self.env)
        check_rate(self.lr)
        check_whole(self.n_episodes, "The number of episodes", 1, MAX_EPISODES)
        self.env = copy.deepcopy(self.env)

    def start(self, seed: int) -> tuple[nn.Module, "Watched"]:
        """The seed fixes the first weights, and every action that is sampled afterwards."""
        env = Watched(copy.deepcopy(self.env))
        torch.default_generator.manual_seed(seed)
        np.random.seed(seed)
        random.seed(seed)
        env.action_space.seed(seed)
        return self.make_policy(), env

    def learn(self, policy: nn.Module, env: gym.Env, play: Play) -> None:
        self.reinforce(policy, env, play, self.lr, self.n_episodes)


class Watched(gym.Wrapper):
    """Notes what the environment paid, whatever the notebook makes of it."""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        self.before_episode: Callable[[list], object] = lambda returns: None
        self.returns: list[float] = []
        self.capped = 0

    def reset(self, **options: Any) -> tuple[Any, dict]:
        self.before_episode(self.returns)
        self.returns.append(0.0)
        observation, info = self.env.reset(**options)
        self.path: list[Any] = [observation]
        self.actions: list[Any] = []
        self.rewards: list[float] = []
        return observation, info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict]:
        observation, reward, terminated, truncated, _ = outcome = self.env.step(action)
        self.path.append(observation)
        self.actions.append(action)
        self.rewards.append(float(reward))
        self.returns[-1] += float(reward)
        self.capped += truncated and not terminated
        check_steps(len(self.rewards))
        return outcome

    def episode(self) -> scores.Episode:
        return scores.Episode(np.array(self.path[:-1]), self.actions, self.rewards)


@contextlib.contextmanager
def as_typed(recipe: Recipe) -> Iterator[None]:
    """A slip in the typed code is shown as one line. Distributions skip their slow self-checks."""
    validating = Distribution._validate_args
    try:
        Distribution.set_default_validate_args(False)
        with torch.enable_grad():
            yield
    except Exception as error:
        typed = [recipe.make_policy, recipe.play, recipe.reinforce]
        files = {function.__code__.co_filename for function in typed if hasattr(function, "__code__")}
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
        if isinstance(error, OneLine) or is_interrupt(error) or not frames:
            raise
        cause = str(error).partition("\n")[0]
        place = f"In `{frames[-1].name}`, line {frames[-1].lineno}"
        raise Stopped(f"{place}: {type(error).__name__}: {cause}") from error
    finally:
        Distribution.set_default_validate_args(validating)


@contextlib.contextmanager
def generators_kept() -> Iterator[None]:
    """Puts back the generators that `Recipe.start` seeds."""
    numpy_state = np.random.get_state()
    python_state = random.getstate()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)


def check_finite(policy: nn.Module) -> None:
    if not all(float(np.abs(weights.detach().numpy()).max()) < 1e50 for weights in policy.parameters()):
        raise Diverged()


@dataclass(repr=False)
class Run:
    recipe: Recipe
    seed: int
    returns: np.ndarray
    capped: int  # the episodes that the clock ended
    policy: nn.Module
    generator: torch.Tensor  # torch's, as training left it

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
    def yardsticks(self) -> scores.Yardsticks:
        return scores.yardsticks(self.env)

    @property
    def unit(self) -> str:
        return curves.unit_of(self.env)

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

    def play(self, seeds: Collection[int], trained: bool = True) -> list[scores.Episode]:
        """Sampled episodes of the frozen policy. They repeat, whatever else has drawn random numbers."""
        episodes = []
        with as_typed(self.recipe), generators_kept():
            untrained, env = self.recipe.start(self.seed)
            torch.set_rng_state(self.generator)
            for seed in progress(seeds, "episodes"):
                self.recipe.play(self.policy if trained else untrained, env, seed)
                episodes.append(env.episode())
        return episodes


def finished(recipe: Recipe, seed: int, policy: nn.Module, env: Watched) -> Run:
    check_finite(policy)
    if not env.returns:
        raise Stopped("The loop played no episode in the `env` that it was given.")
    return Run(recipe, seed, np.array(env.returns), env.capped, policy, torch.get_rng_state())


def typed_run(recipe: Recipe, seed: int, show: Callable[[list[float]], object]) -> Run:
    """`show` is given the returns so far, before each episode and after the last."""

    def before_episode(returns: list[float]) -> None:
        check_finite(policy)
        show(returns)

    policy, env = recipe.start(seed)
    env.before_episode = before_episode
    recipe.learn(policy, env, recipe.play)
    show(env.returns)
    return finished(recipe, seed, policy, env)


def train(
    make_policy: Callable,
    env: gym.Env,
    play: Play,
    reinforce: Callable,
    lr: float,
    n_episodes: int,
    seed: int,
) -> Run:
    """Seed torch, make a policy and call `reinforce`, under a learning curve that draws itself."""

    def show(returns: list[float]) -> None:
        curve.update(returns)
        if returns and len(returns) % REPORT_EVERY == 0:
            print(f"episode {len(returns):4}: mean of the last 100 returns {np.mean(returns[-100:]):5.1f}")

    recipe = Recipe(make_policy, env, play, reinforce, lr, n_episodes)
    seed = check_whole(seed, "The seed", 0, MAX_SEED)
    unit = curves.unit_of(env)
    top = step_limit(env) if unit == RETURN else None
    curve = curves.LiveCurve(n_episodes, scores.yardsticks(recipe.env).hand_coded, unit, top or 0)
    with as_typed(recipe):
        run = typed_run(recipe, seed, show)
    curve.draw(list(run.returns))
    return run
