"""What was played, as tensors padded with zeros to the longest episode."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from throw_sim.jit import Array, compiled

from ..errors import BadSetting, check_memory, check_whole
from ..scores import Episode


class Record(NamedTuple):
    """What the kernels write. Each array starts with the axes (runs, episodes), and is not padded."""

    path: Array  # the observations, the last one included
    actions: Array
    rewards: Array
    lengths: Array
    terminated: Array

    @staticmethod
    def blank(runs: int, episodes: int, steps: int, inputs: int, action_size: int) -> "Record":
        per_step = 8 * (inputs + action_size + 16)  # with room for the tensors that an update makes
        check_memory(runs * episodes * steps * per_step, "Episodes for so many runs, or so many at once,")
        return Record(
            np.empty((runs, episodes, steps + 1, inputs), dtype=np.float32),
            np.empty((runs, episodes, steps, action_size), dtype=np.float32),
            np.empty((runs, episodes, steps)),
            np.zeros((runs, episodes), dtype=np.int64),
            np.zeros((runs, episodes), dtype=bool),
        )

    def doubled(self) -> "Record":
        runs, episodes, steps, action_size = self.actions.shape
        longer = Record.blank(runs, episodes, 2 * steps, self.path.shape[3], action_size)
        for old, new in zip(self, longer, strict=True):
            new[tuple(map(slice, old.shape))] = old
        return longer


@compiled
def discounted_totals(rewards: Array, lengths: Array, gamma: float) -> Array:
    """Back to front, in parts of eight steps, which the processor can work on at once."""
    totals, discounts = np.zeros(lengths.shape), np.ones(9)
    for k in range(8):
        discounts[k + 1] = gamma * discounts[k]
    for run in range(len(lengths)):
        for episode in range(lengths.shape[1]):
            total, length = 0.0, lengths[run, episode]
            for first in range((length - 1) // 8 * 8, -1, -8):
                part = 0.0
                for k in range(min(8, length - first)):
                    part += discounts[k] * rewards[run, episode, np.uintp(first + k)]
                total = part + discounts[8] * total
            totals[run, episode] = total
    return totals


@compiled
def sum_backwards(rows: Array, factor: float) -> None:
    """In place: each entry gains `factor` times the finished entry after it."""
    for t in range(rows.shape[1] - 2, -1, -1):
        for row in range(len(rows)):
            rows[row, t] += factor * rows[row, t + 1]


def discounted_sums(x: torch.Tensor, factor: float) -> torch.Tensor:
    """x[t] + factor * x[t + 1] + factor**2 * x[t + 2] + ..., for every step t. It has no gradient."""
    sums = np.array(x.detach().numpy(), dtype=float, order="C")
    sum_backwards(sums.reshape(-1, x.shape[-1]), float(factor))
    return torch.from_numpy(sums).to(x.dtype)


class Steps:
    """States and actions, which networks can be asked about. The kernels read only the private arrays."""

    def __init__(self, path: Array, actions: Array, lengths: Array, first: int | None, several: bool) -> None:
        """`first` is the number of the first discrete action, and None for a Gaussian."""
        self._path, self._actions, self._lengths = path, actions, lengths
        self._first, self._several = first, several
        listed = lengths.ravel().tolist()
        self.steps, self._total = max(listed), sum(listed)

    @cached_property
    def lengths(self) -> torch.Tensor:
        return self._tensor(self._lengths.copy())

    @cached_property
    def mask(self) -> torch.Tensor:
        """True on the steps that were played."""
        return self._tensor(self._played.copy())

    @cached_property
    def states(self) -> torch.Tensor:
        return self._padded(self._path)

    @cached_property
    def actions(self) -> torch.Tensor:
        """The number of each choice, or a Gaussian's draws before the environment's bounds clip them."""
        actions = self._padded(self._actions)
        if self._first is None:
            return actions
        return (actions[..., 0].long() + self._first) * self.mask

    @cached_property
    def _played(self) -> Array:
        return np.arange(self.steps) < self._lengths[..., None]

    def _padded(self, array: Array) -> torch.Tensor:
        return self._tensor(np.where(self._played[..., None], array[:, :, : self.steps], 0))

    def _shaped(self, array: Array) -> Array:
        return array if self._several else array[:, 0]

    def _tensor(self, array: Array) -> torch.Tensor:
        return torch.from_numpy(self._shaped(array))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(lengths={self.lengths.tolist()})"


class Episodes(Steps):
    """What `Policies.play` returns."""

    def __init__(
        self, record: Record, first: int | None, several: bool, seeds: tuple[list[int], int]
    ) -> None:
        super().__init__(record.path, record.actions, record.lengths, first, several)
        self._record, self._seeds = record, seeds

    @cached_property
    def rewards(self) -> torch.Tensor:
        return self._padded(self._record.rewards[..., None])[..., 0]

    @cached_property
    def next_states(self) -> torch.Tensor:
        return self._padded(self._path[:, :, 1:])

    @cached_property
    def terminated(self) -> torch.Tensor:
        """True on the step that ended an episode for good, as a fall does and the clock does not."""
        terminated = np.zeros((*self._lengths.shape, self.steps), dtype=bool)
        np.put_along_axis(terminated, self._lengths[..., None] - 1, self._record.terminated[..., None], 2)
        return self._tensor(terminated)

    @property
    def capped(self) -> torch.Tensor:
        """For each episode, whether the clock alone ended it."""
        return self._tensor(~self._record.terminated)

    def returns(self, gamma: float = 1.0) -> torch.Tensor:
        """Each episode's sum of rewards, discounted by `gamma`."""
        return self._tensor(discounted_totals(self._record.rewards, self._lengths, float(gamma)))

    def of(self, run: int, episode: int = 0) -> Episode:
        """One run's states, actions and rewards, without the padding."""
        place = (run, episode) if self._several else (run,)
        steps = (*place, slice(self._lengths[run, episode]))
        return Episode(self.states[steps].numpy(), self.actions[steps].tolist(), self.rewards[steps].tolist())

    def minibatches(self, count: int) -> Iterator["Minibatch"]:
        """Shuffle each run's steps afresh, and deal them into `count` batches. Runs keep to their rows."""
        played = self._played.reshape(len(self._lengths), -1)
        totals = played.sum(axis=1)
        check_whole(count, "The number of minibatches", 1, int(totals.min()))
        order = np.zeros((len(played), totals.max()), dtype=np.int64)
        for run, shuffler in enumerate(self._shufflers):
            order[run, : totals[run]] = shuffler.permutation(played[run].nonzero()[0])
        return (
            Minibatch(self, order[:, part::count], (totals - part + count - 1) // count)
            for part in range(count)
        )

    @cached_property
    def _shufflers(self) -> list[np.random.Generator]:
        run_seeds, seed = self._seeds
        return [np.random.default_rng([run_seed, seed, 1]) for run_seed in run_seeds]


class Minibatch(Steps):
    """Some of each run's steps, as (runs, steps)."""

    def __init__(self, episodes: Episodes, chosen: Array, lengths: Array) -> None:
        episode, t = np.divmod(chosen, episodes.steps)
        row = np.arange(len(chosen))[:, None] * episodes._lengths.shape[1] + episode
        path, actions = (
            array.reshape(-1, array.shape[3]).take(row * array.shape[2] + t, axis=0)[:, None]
            for array in [episodes._path, episodes._actions]
        )
        super().__init__(path, actions, lengths[:, None], episodes._first, several=False)
        self._places = torch.from_numpy(row * episodes.steps + t)
        self._whole = episodes.mask.shape

    def take(self, tensor: torch.Tensor) -> torch.Tensor:
        """This batch's part of a tensor that has one number for each step of the episodes."""
        if tensor.shape != self._whole:
            raise BadSetting(f"take needs a tensor of shape {tuple(self._whole)}, not {tuple(tensor.shape)}.")
        return tensor.take(self._places).where(self.mask, 0)
