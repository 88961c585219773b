"""The episodes that hold a record, over all seeds.

Nearly every edit to `play` is a threshold on some number. If any episode crosses it, so does the one that
holds that number's record. So those few episodes decide whether compiled playing is the typed playing.
"""

from typing import NamedTuple

import numpy as np

from throw_sim.jit import Array, compiled, inlined

from ..many_seeds.episodes import Episodes, Record


class Holder(NamedTuple):
    """What it takes to play an episode again."""

    run: int
    seed: int  # that `play` was given
    weights: Array
    steps_before: int  # in this run
    record: Record


@inlined
def compete(value: float, run: int, place: int, best: Array, holders: Array) -> None:
    """For the highest value at `2 * place`, and the lowest just after it."""
    for entry, score in ((2 * place, 1.0 * value), (2 * place + 1, -1.0 * value)):
        if score > best[entry]:
            best[entry], holders[entry] = score, run


@compiled
def break_records(record: tuple, log_probs: Array, number: int, best: Array) -> Array:
    """Updates `best`. Returns the run that has broken each record, or -1."""
    path, _, rewards, lengths, terminated = record
    holders = np.full(len(best), -1)
    for run in range(len(path)):
        length, ending = lengths[run, 0], int(terminated[run, 0])
        compete(number, run, ending, best, holders)
        compete(length, run, 2 + ending, best, holders)
        for t in range(length):
            compete(rewards[run, 0, t], run, 4, best, holders)
            compete(log_probs[run, t], run, 5, best, holders)
            for i in range(path.shape[3]):  # as a step begins, and as it ends
                compete(path[run, 0, t, i], run, 6 + 2 * i, best, holders)
                compete(path[run, 0, t + 1, i], run, 7 + 2 * i, best, holders)
    return holders


class Records:
    def __init__(self, runs: int, inputs: int) -> None:
        self.best = np.full(2 * (6 + 2 * inputs), -np.inf)
        self.holders: dict[int, Holder] = {}
        self.steps = np.zeros(runs, dtype=int)  # that each run has played
        self.count = 0

    def note(self, episodes: Episodes, log_probs: Array, seed: int, weights: Array) -> None:
        record = episodes._record
        found: dict[int, Holder] = {}
        for entry, run in enumerate(break_records(tuple(record), log_probs, self.count, self.best).tolist()):
            if run < 0:
                continue
            if run not in found:
                own = Record(*(part[run : run + 1].copy() for part in record))
                found[run] = Holder(run, seed, weights[run].copy(), self.steps[run], own)
            self.holders[entry] = found[run]
        self.steps += record.lengths[:, 0]
        self.count += 1

    def episodes(self) -> list[Holder]:
        """Each only once, however many records it holds."""
        return list({(holder.run, holder.steps_before): holder for holder in self.holders.values()}.values())
