"""The policies that play a task for many seeds at once, and the critics that judge its states."""

import copy
import math
from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
import torch

from ..errors import BadSetting, Diverged, check_whole
from . import heads
from .environments import environment
from .episodes import Episodes, Record, Steps
from .networks import GRID, Networks
from .players import Actors, Overflow, player_for
from .spaces import Gaussian, gaussian_for, input_size

MAX_EPISODES = 1_000_000  # at once
ACTION_GRID = 2.0**-12  # keeps the weights' last bits out of the physics


class Policies(Networks):
    """One policy per seed: a softmax over discrete actions, or a Gaussian with a learned σ.

    Run `s` has the weights and the action noise that `torch.manual_seed(s)` gives a step-by-step loop,
    whichever other seeds are in the batch.
    """

    def __init__(
        self,
        seeds: Iterable[int],
        hidden: int | Sequence[int] = 32,
        activation: str = "relu",
        env: str | gym.Env = "CartPole-v1",
    ) -> None:
        env = environment(env)
        space: Any = env.action_space
        gaussian = gaussian_for(env)
        outputs = gym.spaces.flatdim(space)
        log_sigmas = [round(math.log(spread) / GRID) * GRID for spread in gaussian.spread] if gaussian else []
        super().__init__(seeds, hidden, activation, input_size(env), outputs, log_sigmas)
        self.env = copy.deepcopy(env)
        self._first = None if gaussian else int(space.start)
        self._action_size = outputs if gaussian else 1
        self._grid = ACTION_GRID * min(1.0, float(gaussian.unit.min())) if gaussian else 0.0
        self._stretch = self._stretch_for(gaussian) if gaussian else None
        self._player = player_for(env, len(self.seeds))

    def _stretch_for(self, gaussian: Gaussian) -> tuple[torch.Tensor, torch.Tensor] | None:
        """A factor and a shift for each weight, which put the last layer in the actions' units."""
        if (gaussian.unit == 1).all() and not gaussian.middle.any():
            return None
        width, outputs = self.sizes[-2:]
        factors = np.ones(self.weights.shape[1])
        shifts = np.zeros(self.weights.shape[1])
        biases = slice(-2 * outputs, -outputs)  # log σ follows them
        factors[biases.start - outputs * width : biases.start] = np.repeat(gaussian.unit, width)
        factors[biases], shifts[biases] = gaussian.unit, gaussian.middle
        with torch.inference_mode(False):
            return torch.from_numpy(factors), torch.from_numpy(shifts)

    def _in_use(self) -> torch.Tensor:
        if self._stretch is None:
            return self.weights
        factors, shifts = self._stretch
        return self.weights * factors + shifts

    def play(
        self, seed: int, episodes: int | None = None, own_starts: bool = False, restart: bool = False
    ) -> Episodes:
        """One episode per run from `reset(seed=seed)`, or n `episodes` from the seeds n * seed and up.

        With `own_starts`, run `s` adds (s + 1) * 2**64 to those seeds. With `restart`, all n use the first.
        """
        seed = check_whole(seed, "seed", 0, 2**64 - 1)
        count = 1 if episodes is None else check_whole(episodes, "episodes", 1, MAX_EPISODES)
        record = Record.blank(len(self.seeds), count, self._player.limit, self.sizes[0], self._action_size)
        offsets = [(run + 1) << 64 for run in self.seeds] if own_starts else [0]
        numbers = [0] * count if restart else range(count)
        starts = [[offset + count * seed + number for offset in offsets] for number in numbers]
        actors = Actors(self._rows(self._in_use()), self._layout, self._grid, self._noise)
        try:
            record = self._player.play(actors, starts, record)
        except Overflow as error:
            raise Diverged(f"seed {self.seeds[error.args[0]]}'s network") from None
        return Episodes(record, self._first, episodes is not None, (self.seeds, seed))

    def log_prob(self, episodes: Steps) -> torch.Tensor:
        """log π(a_t | s_t) under the current weights, zero after an episode's end."""
        return self._evaluate(heads.GAUSSIAN_LOG_PROB if self._sigmas else heads.SOFTMAX_LOG_PROB, episodes)

    def entropy(self, episodes: Steps) -> torch.Tensor:
        """The entropy of π(· | s_t), zero after an episode's end."""
        return self._evaluate(heads.GAUSSIAN_ENTROPY if self._sigmas else heads.SOFTMAX_ENTROPY, episodes)

    @property
    def log_sigma(self) -> torch.Tensor:
        """A view of the last weights: (runs, actions) for a Gaussian, or else (runs, 0)."""
        return self.weights[:, self.weights.shape[1] - self._sigmas :]

    def get_extra_state(self) -> list[torch.Tensor]:
        """`state_dict` saves the noise as well, so that a restored copy plays the same episodes."""
        return [torch.from_numpy(part.view(np.uint8).copy()) for part in self._noise]

    def set_extra_state(self, state: list[torch.Tensor]) -> None:
        if len(state[0]) != len(self.seeds):
            raise BadSetting(f"There are {len(self.seeds)} networks here, but {len(state[0])} were saved.")
        for part, saved in zip(self._noise, state, strict=True):
            part.view(np.uint8)[:] = saved.numpy()

    def _check(self, steps: Steps) -> None:
        super()._check(steps)
        if (steps._first, steps._actions.shape[3]) != (self._first, self._action_size):
            raise BadSetting("These episodes hold another kind of action. Give both policies the same env.")


class Critics(Networks):
    """One value network per seed. Row `run` of any input goes to network `run`."""

    def __init__(
        self,
        seeds: Iterable[int],
        hidden: int | Sequence[int] = 32,
        activation: str = "relu",
        env: str | gym.Env = "CartPole-v1",
    ) -> None:
        super().__init__(seeds, hidden, activation, input_size(environment(env)), outputs=1)

    def values(self, episodes: Steps) -> torch.Tensor:
        """V(s_t), zero after an episode's end."""
        return self._evaluate(heads.VALUE, episodes)

    def next_values(self, episodes: Episodes) -> torch.Tensor:
        """V(s_t+1), also where that state is terminal, and zero after an episode's end."""
        if not isinstance(episodes, Episodes):
            raise BadSetting("next_values needs the whole episodes that Policies.play returns.")
        return self._evaluate(heads.VALUE, episodes, ahead=1)
