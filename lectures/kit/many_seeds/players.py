"""Two ways to play one episode per run: wholly in compiled code, or with gymnasium taking the steps.

Both fill in a `Record`, and raise `Overflow` for a run whose network gives inf or nan.
"""

import functools
from copy import deepcopy
from types import ModuleType
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from ..errors import MAX_STEPS, BadSetting, check_steps
from . import heads
from .cores import spread
from .environments import name_of, portable, step_limit, task_of
from .episodes import Record
from .layers import Layout
from .lockstep import actions_for, kernel_for
from .noise import Noise
from .spaces import check_observation_sizes, check_observation_space
from .tasks import TASKS, first_state

Array = np.ndarray
Seeds = list[list[int]]  # for each episode, the reset seed of each run, or one for all of them


class Overflow(Exception):
    """Its argument is the run."""


class Actors(NamedTuple):
    weights: Array
    layout: Layout
    grid: float  # of a Gaussian's draws, or 0 for a softmax
    noise: Noise


@functools.lru_cache(maxsize=16_384)
def start_of(task: ModuleType, seed: int) -> Array:
    return first_state(task, np.random.default_rng(seed))


class CompiledPlayer:
    def __init__(self, env: gym.Env, limit: int) -> None:
        self.kind, self.limit = type(env.unwrapped), limit
        self.constants = TASKS[self.kind].constants(env.unwrapped)
        space = env.action_space
        limits = [space.low, space.high] if isinstance(space, gym.spaces.Box) else [[-np.inf], [np.inf]]
        self.bounds = np.array(limits, dtype=np.float32)
        self.usual_length = float(limit)  # the best guess at the work to come

    def play(self, actors: Actors, seeds: Seeds, record: Record) -> Record:
        task = TASKS[self.kind]
        starts = np.array([[start_of(task, seed) for seed in episode] for episode in seeds])
        steps = int(self.usual_length * record.lengths.size)
        spread(kernel_for(task), steps, *actors, self.constants, self.bounds, starts, tuple(record))
        if np.count_nonzero(record.lengths) < record.lengths.size:
            raise Overflow(record.lengths.min(axis=1).argmin())
        self.usual_length = record.lengths.sum() / record.lengths.size
        return record


class GymnasiumPlayer:
    """Each run has its own copy of the environment."""

    def __init__(self, env: gym.Env, runs: int) -> None:
        self.limit = min(step_limit(env) or 1000, 1000)  # only the room to begin with
        self.envs = [portable(deepcopy(env)) for _ in range(runs)]
        self.has_played = False
        check_observation_space(env)

    def play(self, actors: Actors, seeds: Seeds, record: Record) -> Record:
        nets = heads.ready_to_choose(actors.weights, actors.layout, actors.grid > 0)
        for episode, starts in enumerate(seeds):
            for run, env in enumerate(self.envs):
                record.path[run, episode, 0] = env.reset(seed=starts[run % len(starts)])[0]
            playing, t = list(range(len(self.envs))), 0
            while playing:
                check_steps(t + 1)
                if t == record.rewards.shape[2]:
                    record = record.doubled()
                runs = np.array(playing, dtype=np.uintp)
                seen = record.path[playing, episode, t]
                record.actions[playing, episode, t] = actions = actions_for(runs, seen, nets, *actors[1:])
                if np.isnan(actions).any():
                    self.check_finite(seen, "an observation")
                    raise Overflow(playing[np.isnan(actions[:, 0]).argmax()])
                playing = self.step(playing, actions, record, episode, t)
                t += 1
        self.check(record)
        return record

    def check(self, record: Record) -> None:
        steps = np.arange(record.path.shape[2])
        seen = record.path[steps <= record.lengths[..., None]]
        self.check_finite(seen, "an observation")
        self.check_finite(record.rewards[steps[:-1] < record.lengths[..., None]], "a reward")
        if not self.has_played:  # training that has begun well is not stopped by one large number
            check_observation_sizes(self.envs[0], seen)
        self.has_played = True

    def check_finite(self, values: Array, what: str) -> None:
        if not np.isfinite(values).all():
            raise BadSetting(f"{name_of(self.envs[0])} gave {what} that is nan or infinite.")

    def step(self, playing: list[int], actions: Array, record: Record, episode: int, t: int) -> list[int]:
        """Returns the runs that go on."""
        space: Any = self.envs[0].action_space
        if isinstance(space, gym.spaces.Discrete):
            orders = (actions[:, 0].astype(int) + space.start).tolist()
        else:
            orders = actions.reshape(-1, *space.shape).clip(space.low, space.high).astype(space.dtype)
        going_on = []
        for run, order in zip(playing, orders, strict=True):
            observation, reward, terminated, truncated, _ = self.envs[run].step(order)
            record.path[run, episode, t + 1], record.rewards[run, episode, t] = observation, reward
            if terminated or truncated:
                record.lengths[run, episode], record.terminated[run, episode] = t + 1, terminated
            else:
                going_on.append(run)
        return going_on


def player_for(env: gym.Env, runs: int) -> CompiledPlayer | GymnasiumPlayer:
    limit = step_limit(env)
    if task_of(env) and limit and limit <= MAX_STEPS:
        return CompiledPlayer(env, limit)
    return GymnasiumPlayer(env, runs)
