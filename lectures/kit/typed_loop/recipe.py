"""What stands in the notebook, and how the kit calls it: seeded, in float64, and alike on every computer."""

import contextlib
import copy
import functools
import io
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import torch
from torch import nn
from torch.distributions import Distribution

from .. import scores
from ..errors import (
    BadSetting,
    Diverged,
    OneLine,
    Stopped,
    check_rate,
    check_steps,
    check_whole,
    is_interrupt,
    typed_place,
)
from ..many_seeds.environments import name_of, portable
from ..many_seeds.networks import round_to_grid
from ..plots import curves
from ..waiting import progress

MAX_EPISODES = 10_000_000
GRID = 2.0**-30  # fine enough to leave the reference run as it is


class Played(NamedTuple):
    """An episode: what the environment saw of it, and what `play` returned."""

    states: np.ndarray
    actions: list[Any]
    rewards: Any
    log_probs: torch.Tensor


class Watched(gym.Wrapper):
    """Notes the latest episode, and all that the environment has paid."""

    paid, capped = 0.0, 0

    def reset(self, **options: Any) -> tuple[Any, dict]:
        observation, info = self.env.reset(**options)
        self.path: list[Any] = [observation]
        self.actions: list[Any] = []
        self.out_of_time = False
        return observation, info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict]:
        observation, reward, terminated, truncated, _ = outcome = self.env.step(action)
        self.path.append(observation)
        self.actions.append(action)
        self.paid += float(reward)
        self.capped += truncated and not terminated and not self.out_of_time
        self.out_of_time = truncated
        check_steps(len(self.actions))
        return outcome


@dataclass(eq=False)
class Recipe:
    make_policy: Callable[[], nn.Module]
    env: gym.Env
    play: Callable
    reinforce: Callable
    lr: float
    n_episodes: int

    def __post_init__(self) -> None:
        if not isinstance(self.env.action_space, gym.spaces.Discrete):
            raise BadSetting(
                f"A softmax picks one of a few actions, but {name_of(self.env)}'s are "
                f"{self.env.action_space}. Lecture 07 has a policy for real numbers."
            )
        check_rate(self.lr)
        check_whole(self.n_episodes, "The number of episodes", 1, MAX_EPISODES)
        self.env = portable(copy.deepcopy(self.env))

    @functools.cached_property
    def scale(self) -> tuple[float | None, str]:
        """The hand-coded score, and what to call a return on an axis."""
        return scores.yardsticks(self.env).hand_coded, curves.unit_of(self.env)

    def new_policy(self, seed: int) -> nn.Module:
        """The seed fixes the first weights, and every action that is sampled afterwards."""
        torch.default_generator.manual_seed(seed)
        np.random.seed(seed)
        random.seed(seed)
        policy = self.make_policy().double()
        policy.register_forward_pre_hook(lambda _, inputs: torch.as_tensor(inputs[0], dtype=torch.float64))
        return policy

    def new_env(self, seed: int) -> Watched:
        env = Watched(copy.deepcopy(self.env))
        env.np_random = np.random.default_rng(seed)
        env.action_space.seed(seed)
        return env

    def start(self, seed: int) -> tuple[nn.Module, Watched]:
        return self.new_policy(seed), self.new_env(seed)

    def episode(self, policy: nn.Module, env: Watched, seed: int) -> Played:
        log_probs, rewards = self.play(policy, env, seed)
        log_probs = log_probs if torch.is_tensor(log_probs) else torch.stack(log_probs)
        return Played(np.array(env.path[:-1]), env.actions, rewards, log_probs)

    def learn(self, policy: nn.Module, env: gym.Env | None, play: Callable) -> Any:
        """Calls `reinforce`. The weights are rounded between episodes, before last bits can grow."""

        def steadied(*arguments: Any, **options: Any) -> Any:
            steady(parameters)
            next(episodes, None)
            return play(*arguments, **options)

        parameters = list(policy.parameters())
        with contextlib.closing(progress(range(self.n_episodes), "episodes")) as episodes:
            returns = self.reinforce(policy, env, steadied, self.lr, self.n_episodes)
        steady(parameters)
        if not isinstance(returns, list | np.ndarray) or not len(returns):
            raise Stopped("`reinforce` must return a list, with the return of each episode.")
        return returns


def steady(parameters: list[nn.Parameter]) -> None:
    for weights in parameters:
        if not np.abs(weights.detach().numpy()).max() < 1e30:
            raise Diverged()
        round_to_grid(weights, GRID)


@contextlib.contextmanager
def as_typed() -> Iterator[None]:
    """A slip in the typed code is shown as one line, and the notebook's generators are left as they were."""
    validating = Distribution._validate_args
    numpy_state, python_state = np.random.get_state(), random.getstate()
    try:
        Distribution.set_default_validate_args(False)  # these checks take as long as the sampling
        with torch.enable_grad(), torch.random.fork_rng(devices=[]):
            yield
    except Exception as error:
        place = typed_place(error)
        if isinstance(error, OneLine) or is_interrupt(error) or not place:
            raise
        cause = str(error).partition("\n")[0]
        raise Stopped(f"{type(error).__name__}: {cause}{place}") from error
    finally:
        Distribution.set_default_validate_args(validating)
        np.random.set_state(numpy_state)
        random.setstate(python_state)


def muted() -> contextlib.redirect_stdout[io.StringIO]:
    return contextlib.redirect_stdout(io.StringIO())


def resume_sampling(generator: torch.Tensor, draws: int) -> None:
    """Puts torch's generator so many draws past a saved state."""
    torch.set_rng_state(generator)
    while draws:
        draws -= len(torch.rand(min(draws, 100_000), dtype=torch.float64))
