"""Two ways to play one episode per run: wholly in compiled code, or with gymnasium taking the steps.

Both fill in a `Record`, and raise `Overflow` for a run whose network gives inf or nan.
"""

import functools
from copy import deepcopy
from types import ModuleType
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from tqdm import tqdm

from ..errors import MAX_STEPS, check_steps
from . import heads
from .cores import spread
from .environments import name_of, portable, step_limit, task_of
from .episodes import Record
from .layers import Layout
from .lockstep import actions_for, kernel_for
from .noise import Noise
from .tasks import TASKS, first_state

Array = np.ndarray
Seeds = list[list[int]]  # for each episode, the reset seed of each run, or one for all of them


class Overflow(Exception):
    """Its argument is the run."""


class Actors(NamedTuple):
    weights: Array
    layout: Layout
    gaussian: bool
    noise: Noise


@functools.lru_cache(maxsize=16_384)
def start_of(task: ModuleType, seed: int) -> Array:
    return first_state(task, np.random.default_rng(seed))


class CompiledPlayer:
    def __init__(self, env: gym.Env, limit: int) -> None:
        self.kind, self.limit = type(env.unwrapped), limit
        self.constants = TASKS[self.kind].constants(env.unwrapped)
        self.last_lengths = np.empty((0, 0), dtype=np.int64)  # the best guess at the work to come

    def play(self, actors: Actors, seeds: Seeds, record: Record) -> Record:
        task = TASKS[self.kind]
        starts = np.array([[start_of(task, seed) for seed in episode] for episode in seeds])
        if self.last_lengths.shape != record.lengths.shape:
            self.last_lengths = np.full_like(record.lengths, self.limit)
        spread(kernel_for(task), self.last_lengths, *actors, self.constants, starts, tuple(record))
        if np.count_nonzero(record.lengths) < record.lengths.size:
            raise Overflow(record.lengths.min(axis=1).argmin())
        self.last_lengths = record.lengths
        return record


class GymnasiumPlayer:
    """Each run has its own copy of the environment."""

    def __init__(self, env: gym.Env, runs: int) -> None:
        self.limit = min(step_limit(env) or 1000, 1000)  # only the room to begin with
        self.envs = [portable(deepcopy(env)) for _ in range(runs)]
        self.bar: tqdm | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"bar": None}

    def play(self, actors: Actors, seeds: Seeds, record: Record) -> Record:
        if self.bar is None:
            self.bar = tqdm(
                desc=f"gymnasium plays {name_of(self.envs[0])}", unit=" episodes", delay=1, position=0
            )
        nets = heads.ready_to_choose(actors.weights, actors.layout, actors.gaussian)
        for episode, starts in enumerate(seeds):
            for run, env in enumerate(self.envs):
                record.path[run, episode, 0] = env.reset(seed=starts[run % len(starts)])[0]
            playing, t = list(range(len(self.envs))), 0
            while playing:
                check_steps(t + 1)
                record = record if t < record.rewards.shape[2] else record.doubled()
                runs, seen = np.array(playing, dtype=np.uintp), record.path[playing, episode, t]
                record.actions[playing, episode, t] = actions = actions_for(runs, seen, nets, *actors[1:])
                if np.isnan(actions).any():
                    raise Overflow(playing[np.isnan(actions[:, 0]).argmax()])
                playing, t = self.step(playing, actions, record, episode, t), t + 1
            self.bar.update(len(self.envs))
        return record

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
