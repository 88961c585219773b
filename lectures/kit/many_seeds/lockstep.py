"""The kernel that plays a compiled task.

A crowd of runs takes each step together, so that the processor can overlap them. Those still playing
stand in the first `count` places of each array, and `owners` says whose each place is.
"""

import functools
import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from throw_sim.jit import Array, compiled, inlined

from . import heads, layers
from .layers import Layout
from .noise import Noise
from .simd import LANES

Record = tuple[Array, ...]  # an episodes.Record, as a plain tuple, which numba takes in much faster
Crowd = tuple[Array, ...]  # owners, states, seen, chosen, clipped, paid, over
CROWD = 2 * LANES


@inlined
def copy(source: Array, target: Array, size: int) -> None:
    for i in range(size):
        target[i] = source[i]


@inlined
def act(
    layout: Layout,
    nets: Array,
    grid: float,
    noise: Noise,
    first: int,
    owners: Array,
    count: int,
    seen: Array,
    scratch: tuple[Array, Array],
    chosen: Array,
) -> None:
    """Fill in the `chosen` action of each owner, for what it has `seen`. Net 0 is that of run `first`."""
    levels, outputs = scratch
    for start in range(0, count, LANES):
        part = owners[start : min(start + LANES, count)]
        for n in range(len(part)):
            copy(seen[np.uintp(start + n)], levels[n], seen.shape[1])
        layers.forward(layout, nets, part, levels, len(part), outputs)
        for n, owner in enumerate(part):
            action = chosen[np.uintp(start + n)]
            heads.choose(outputs[:, n], nets[owner, -1], noise, np.uintp(first) + owner, grid, action)


@inlined
def begin(task: Any, first: int, starts: Array, path: Array, count: int, crowd: Crowd) -> None:
    owners, states, seen = crowd[:3]
    for n in range(count):
        owners[n] = n
        copy(starts[(first + n) % len(starts)], states[n], states.shape[1])
        task.observe(states[n], seen[n])
        copy(seen[n], path[first + n, 0], seen.shape[1])


@inlined
def step(task: Any, constants: tuple[float, ...], bounds: Array, count: int, crowd: Crowd) -> None:
    _, states, seen, chosen, clipped, paid, over = crowd
    for n in range(count):
        for k in range(chosen.shape[1]):
            clipped[n, k] = min(max(chosen[n, k], bounds[0, k]), bounds[1, k])
        paid[n], over[n] = task.step(constants, states[n], clipped[n])
        task.observe(states[n], seen[n])


@inlined
def note(record: Record, first: int, episode: int, t: int, count: int, crowd: Crowd) -> int:
    """Record step t, and close ranks over the episodes that it ended. Returns the new count."""
    path, actions, rewards, lengths, terminated = record
    owners, states, seen, chosen, _, paid, over = crowd
    for back in range(count, 0, -1):
        n = np.uintp(back - 1)
        run = np.uintp(first) + owners[n]
        finite = not np.isnan(chosen[n, 0])
        rewards[run, episode, t] = paid[n]
        copy(chosen[n], actions[run, episode, t], chosen.shape[1])
        copy(seen[n], path[run, episode, t + 1], seen.shape[1])
        if over[n] or not finite or t + 1 == rewards.shape[2]:
            lengths[run, episode], terminated[run, episode] = (t + 1) * finite, over[n]
            count -= 1
            owners[n] = owners[count]
            copy(states[count], states[n], states.shape[1])
            copy(seen[count], seen[n], seen.shape[1])
    return count


@functools.cache
def kernel_for(task: ModuleType) -> Callable[..., None]:
    # Sizes that are known when compiling make the copying much faster.
    example = task.ENVIRONMENT()
    state_size = len(task.START)
    seen_size = example.observation_space.shape[0]
    action_size = math.prod(example.action_space.shape)

    def play(
        first_run: int,
        last_run: int,
        weights: Array,
        layout: Layout,
        grid: float,
        noise: Noise,
        constants: tuple[float, ...],
        bounds: Array,
        starts: Array,
        record: Record,
    ) -> None:
        """`starts` is (episodes, runs or 1, state). A length of 0 means that the network overflowed."""
        scratch = layers.blank_levels(layout[0])
        owners = np.zeros(CROWD, np.uintp)
        states = np.zeros((CROWD, state_size))
        seen = np.zeros((CROWD, seen_size), np.float32)
        chosen = np.zeros((CROWD, action_size), np.float32)
        paid = np.zeros(CROWD)
        crowd = owners, states, seen, chosen, chosen.copy(), paid, np.zeros(CROWD, np.bool_)
        for first in range(first_run, last_run, CROWD):
            nets = heads.ready_to_choose(weights[first : min(first + CROWD, last_run)], layout, grid > 0)
            for episode in range(len(starts)):
                count, t = len(nets), 0
                begin(task, first, starts[episode], record[0][:, episode], count, crowd)
                while count:
                    act(layout, nets, grid, noise, first, owners, count, seen, scratch, chosen)
                    step(task, constants, bounds, count, crowd)
                    count = note(record, first, episode, t, count, crowd)
                    t += 1

    return compiled(play)


@compiled
def actions_for(runs: Array, seen: Array, nets: Array, layout: Layout, grid: float, noise: Noise) -> Array:
    """The acting alone, for when gymnasium takes the steps."""
    chosen = np.zeros((len(runs), layout[0][-1] if grid else 1), np.float32)
    act(layout, nets, grid, noise, 0, runs, len(runs), seen, layers.blank_levels(layout[0]), chosen)
    return chosen
