"""The policies that play a task for many seeds at once, and the critics that judge its states."""

import math
from collections.abc import Iterable, Sequence

import gymnasium as gym
import numpy as np
import torch

from ..errors import BadSetting, Diverged, check_whole
from . import cores, heads
from .adam import Adam
from .environments import environment, name_of
from .episodes import Episodes, Record, Steps
from .networks import GRID, Networks, input_size
from .players import Actors, Overflow, player_for

MAX_EPISODES = 1_000_000  # at once


def first_log_sigmas(space: gym.Space) -> list[float]:
    """σ starts at half of each action's range, or at 1 where it has none."""
    if not isinstance(space, gym.spaces.Box):
        return []
    halves = (space.high.astype(float) - space.low).ravel() / 2
    return [round(math.log(half) / GRID) * GRID if 0 < half < 1e6 else 0.0 for half in halves]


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
        space = env.action_space
        if not isinstance(space, gym.spaces.Discrete | gym.spaces.Box):
            raise BadSetting(
                f"{name_of(env)}'s actions are {space}. Policies knows Discrete and Box actions."
            )
        outputs, gaussian = gym.spaces.flatdim(space), isinstance(space, gym.spaces.Box)
        super().__init__(seeds, hidden, activation, input_size(env), outputs, first_log_sigmas(space))
        self._gaussian, self._action_size = gaussian, outputs if gaussian else 1
        self._player = player_for(env, len(self.seeds))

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
        starts = [
            [offset + count * seed + episode * (not restart) for offset in offsets]
            for episode in range(count)
        ]
        actors = Actors(self._rows(self.weights), self._layout, self._gaussian, self._noise)
        try:
            record = self._player.play(actors, starts, record)
        except Overflow as error:
            raise Diverged(f"seed {self.seeds[error.args[0]]}'s network") from None
        return Episodes(record, self._gaussian, episodes is not None, (self.seeds, seed))

    def log_prob(self, episodes: Steps) -> torch.Tensor:
        """log π(a_t | s_t) under the current weights, zero after an episode's end."""
        return self._evaluate(heads.GAUSSIAN_LOG_PROB if self._gaussian else heads.SOFTMAX_LOG_PROB, episodes)

    def entropy(self, episodes: Steps) -> torch.Tensor:
        """The entropy of π(· | s_t), zero after an episode's end."""
        return self._evaluate(heads.GAUSSIAN_ENTROPY if self._gaussian else heads.SOFTMAX_ENTROPY, episodes)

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
        if (steps._gaussian, steps._actions.shape[3]) != (self._gaussian, self._action_size):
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


def warm_up() -> None:
    """Compile on import rather than in the middle of a lecture."""
    cores.warm_up()
    policies = Policies([0, 1])
    episodes = policies.play(seed=0)
    with torch.inference_mode(False), torch.enable_grad():
        (episodes.returns() @ (policies.log_prob(episodes) * episodes.rewards).sum(1)).backward()
    Adam(policies.parameters(), lr=1.0).step()


warm_up()
