"""The kernel that plays a compiled task.

Up to LANES runs take each step together, so that the processor can overlap them. Those still playing
stand in the first `count` places of each array, and `owners` says whose each place is.
"""

import functools
from collections.abc import Callable
from types import ModuleType

import numpy as np

from throw_sim.jit import compiled, inlined

from . import heads, layers
from .lanes import LANES
from .layers import Layout
from .noise import Noise

Array = np.ndarray
Record = tuple[Array, ...]  # an episodes.Record, as a plain tuple, which numba takes in much faster


@inlined
def copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inlined
def act(
    layout: Layout,
    nets: Array,
    gaussian: bool,
    noise: Noise,
    first: int,
    owners: Array,
    count: int,
    seen: Array,
    scratch: tuple[Array, Array],
    chosen: Array,
) -> None:
    """Fill in the `chosen` action for each observation `seen`. Net 0 is that of run `first`."""
    levels, outputs = scratch
    for n in range(count):
        copy(seen[n], levels[n])
    layers.forward(layout, nets, owners, levels, count, outputs)
    for n in range(count):
        heads.choose(
            outputs[:, n], nets[owners[n], -1], noise, np.uintp(first) + owners[n], gaussian, chosen[n]
        )


@inlined
def note_step(
    record: Record,
    episode: int,
    t: int,
    first: int,
    owners: Array,
    count: int,
    chosen: Array,
    outcomes: Array,
    seen: Array,
    states: Array,
) -> int:
    """Record step t, and close ranks over the episodes that it ended. Returns the new count."""
    (path, actions, rewards, lengths, terminated), going_on = record, 0
    for n in range(count):
        run, finite = np.uintp(first) + owners[n], not np.isnan(chosen[n, 0])
        rewards[run, episode, t], over = outcomes[n, 0], outcomes[n, 1] > 0
        copy(chosen[n], actions[run, episode, t])
        copy(seen[n], path[run, episode, t + 1])
        if over or not finite or t + 1 == rewards.shape[2]:
            lengths[run, episode], terminated[run, episode] = (t + 1) * finite, over
            continue
        if going_on < n:
            owners[going_on] = owners[n]
            copy(states[n], states[going_on])
            copy(seen[n], seen[going_on])
        going_on += 1
    return going_on


@functools.cache
def kernel_for(task: ModuleType) -> Callable[..., None]:
    def play(
        first_run: int,
        last_run: int,
        weights: Array,
        layout: Layout,
        gaussian: bool,
        noise: Noise,
        constants: tuple[float, ...],
        starts: Array,
        record: Record,
    ) -> None:
        """`starts` is (episodes, runs or 1, state). A length of 0 means that the network overflowed."""
        path, actions = record[:2]
        scratch, owners = layers.blank_levels(layout[0]), np.zeros(LANES, np.uintp)
        states, outcomes = np.zeros((LANES, starts.shape[2])), np.zeros((LANES, 2))
        seen = np.zeros((LANES, path.shape[3]), np.float32)
        chosen = np.zeros((LANES, actions.shape[3]), np.float32)
        for first in range(first_run, last_run, LANES):
            nets = heads.ready_to_choose(weights[first : min(first + LANES, last_run)], layout, gaussian)
            for episode in range(len(starts)):
                count, t = len(nets), 0
                for n in range(count):
                    owners[n] = n
                    copy(starts[episode, (first + n) % starts.shape[1]], states[n])
                    task.observe(states[n], seen[n])
                    copy(seen[n], path[first + n, episode, 0])
                while count:
                    act(layout, nets, gaussian, noise, first, owners, count, seen, scratch, chosen)
                    for n in range(count):
                        outcomes[n, 0], outcomes[n, 1] = task.step(constants, states[n], chosen[n])
                        task.observe(states[n], seen[n])
                    count = note_step(
                        record, episode, t, first, owners, count, chosen, outcomes, seen, states
                    )
                    t += 1

    return compiled(play)


@compiled
def actions_for(runs: Array, seen: Array, nets: Array, layout: Layout, gaussian: bool, noise: Noise) -> Array:
    """The acting alone, for when gymnasium takes the steps."""
    scratch = layers.blank_levels(layout[0])
    chosen = np.zeros((len(runs), layout[0][-1] if gaussian else 1), np.float32)
    for n in range(0, len(runs), LANES):
        act(
            layout,
            nets,
            gaussian,
            noise,
            0,
            runs[n:],
            min(LANES, len(runs) - n),
            seen[n:],
            scratch,
            chosen[n:],
        )
    return chosen
