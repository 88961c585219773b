"""Play a policy that is a plain function, and measure lecture 01's two yardsticks on any environment."""

import copy
import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import cloudpickle
import gymnasium as gym
import numpy as np
from gymnasium.envs.classic_control.cartpole import CartPoleEnv

from .errors import check_steps
from .many_seeds.environments import portable

ENOUGH_STEPS = 30_000  # for a yardstick, on a task whose episodes are long


class Episode(NamedTuple):
    states: np.ndarray
    actions: list[Any]
    rewards: list[float]


class Yardsticks(NamedTuple):
    random: float
    hand_coded: float | None  # only CartPole has such a rule

    def __str__(self) -> str:
        if self.hand_coded is None:
            return f"random {self.random:.1f}"
        return f"random {self.random:.1f}, hand-coded {self.hand_coded:.1f}"


def play(env: gym.Env, policy: Callable[[Any], Any], seed: int) -> Episode:
    state, _ = env.reset(seed=seed)
    done = False
    states, actions, rewards = [], [], []
    while not done:
        states.append(state)
        actions.append(policy(state))
        state, reward, terminated, truncated, _ = env.step(actions[-1])
        rewards.append(float(reward))
        done = terminated or truncated
        check_steps(len(rewards))
    return Episode(np.array(states), actions, rewards)


def random_episodes(env: gym.Env, seeds: Iterable[int]) -> list[Episode]:
    env = portable(copy.deepcopy(env))
    env.action_space.seed(0)
    return [play(env, lambda _: env.action_space.sample(), seed) for seed in seeds]


def mean_return(env: gym.Env, policy: Callable[[Any], Any], seeds: range) -> float:
    returns, steps = [], 0
    for seed in seeds:
        rewards = play(env, policy, seed).rewards
        returns.append(sum(rewards))
        steps += len(rewards)
        if steps > ENOUGH_STEPS:
            break
    return float(np.mean(returns))


def is_cartpole(env: gym.Env) -> bool:
    return isinstance(env.unwrapped, CartPoleEnv) and env.observation_space.shape == (4,)


def yardsticks(env: gym.Env) -> Yardsticks:
    """The mean returns of a coin and of the hand-coded rule, on lecture 01's episodes."""
    return measured(cloudpickle.dumps(env))


@functools.lru_cache(maxsize=16)
def measured(pickled: bytes) -> Yardsticks:
    env = portable(cloudpickle.loads(pickled))
    env.action_space.seed(0)
    random = mean_return(env, lambda _: env.action_space.sample(), range(500))
    if not is_cartpole(env):
        return Yardsticks(random, None)
    return Yardsticks(random, mean_return(env, lambda state: int(state[2] + state[3] > 0), range(100, 150)))
