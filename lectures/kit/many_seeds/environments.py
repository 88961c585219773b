"""gymnasium's environments: which of them are compiled tasks, and how to step those portably."""

import copy
import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.wrappers import FlattenObservation, OrderEnforcing, PassiveEnvChecker, TimeLimit

from throw_sim.jit import compiled

from ..errors import BadSetting
from .tasks import TASKS, first_state


def environment(env: object) -> gym.Env:
    if isinstance(env, gym.Env):
        return env
    if not isinstance(env, str):
        raise BadSetting(
            f'env must be an id such as "CartPole-v1", or one gymnasium environment, not {env!r}.'
        )
    try:
        return gym.make(env)
    except (gym.error.Error, ImportError) as error:
        raise BadSetting(f"Cannot make {env!r}. {error}") from None


def continuous(name: str) -> gym.Env:
    """The environment, for a lecture whose policy is a Gaussian."""
    env = environment(name)
    if not isinstance(env.action_space, gym.spaces.Box):
        raise BadSetting(
            f"This lecture needs actions that are real numbers, but {name}'s are {env.action_space}."
        )
    return env


def name_of(env: gym.Env) -> str:
    return env.unwrapped.spec.id if env.unwrapped.spec else type(env.unwrapped).__name__


def step_limit(env: gym.Env) -> int | None:
    limits = []
    while isinstance(env, gym.Wrapper):
        if isinstance(env, TimeLimit):
            limits.append(env._max_episode_steps)
        env = env.env
    return min(limits, default=None)


def task_of(env: gym.Env) -> ModuleType | None:
    """The compiled task that behaves just as `env` does, if there is one."""
    while "step" not in vars(env) and "reset" not in vars(env):
        if type(env) not in (TimeLimit, OrderEnforcing, PassiveEnvChecker, Portable):
            task = TASKS.get(type(env))
            return task if task and task.constants(env) else None
        env = env.env  # type: ignore[attr-defined]
    return None


@functools.cache
def entry_points(task: ModuleType) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """A task's `step` and `observe`, callable from Python."""

    def step(constants: tuple, state: np.ndarray, action: np.ndarray, seen: np.ndarray) -> tuple[float, bool]:
        outcome = task.step(constants, state, action)
        task.observe(state, seen)
        return outcome

    def observe(state: np.ndarray, seen: np.ndarray) -> None:
        task.observe(state, seen)

    return compiled(step), compiled(observe)


class Portable(gym.Wrapper):
    """Lets gymnasium take each step, then redoes its arithmetic so that every computer gets the same bits."""

    compiled = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict]:
        core: Any = self.unwrapped
        rng = copy.deepcopy(core.np_random) if seed is None else np.random.default_rng(seed)
        observation, info = self.env.reset(seed=seed, options=options)
        self.compiled = task_of(self) is not None
        if self.compiled and not options:
            task = TASKS[type(core)]
            core.state = first_state(task, rng)
            entry_points(task)[1](core.state, observation)
        return observation, info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict]:
        core: Any = self.unwrapped
        before = getattr(core, "state", None)
        observation, reward, terminated, truncated, info = self.env.step(action)
        if self.compiled:
            task = TASKS[type(core)]
            core.state = np.array(before, dtype=float)
            action = np.array(action, dtype=np.float32, ndmin=1)
            reward, terminated = entry_points(task)[0](task.constants(core), core.state, action, observation)
        return observation, reward, terminated, truncated, info


def portable(env: gym.Env) -> gym.Env:
    """`env`, observed as a row of numbers. A compiled task then plays alike on every computer."""
    space = env.observation_space
    if not isinstance(space, gym.spaces.Box) or len(space.shape) != 1:
        return FlattenObservation(env)
    return Portable(env) if task_of(env) else env
