"""The kernels behind `log_prob`, `entropy` and `values`: one number per step, and its gradient.

Each works on runs `first_run` to `last_run` - 1, in chunks of LANES steps.
`results` and `upstream` are (runs, episodes, steps). `slopes` carries the heads'
slopes from one kernel to the other, as (runs, episodes, chunks, outputs and log σ, LANES).
"""

import numpy as np

from throw_sim.jit import Array, compiled, inlined

from . import heads, layers
from .layers import Layout
from .simd import LANES, added_up, load, store, table

Data = tuple[Array, Array, Array, int]  # path, actions, lengths, and 1 to look at next states or else 0


@inlined
def copy(source: Array, first: int, count: int, target: Array) -> None:
    for i in range(source.shape[1]):
        for t in range(count):
            target[t, i] = source[np.uintp(first + t), i]


@compiled
def evaluate(
    first_run: int,
    last_run: int,
    weights: Array,
    layout: Layout,
    data: Data,
    head: int,
    slopes: Array,
    results: Array,
) -> None:
    nets = layers.blank_nets(layout[0], 1)
    owners = np.zeros(LANES, np.uintp)
    scratch = *layers.blank_levels(layout[0]), table(data[1].shape[3], LANES), table(1, LANES)
    for run in range(first_run, last_run):
        layers.unpack(weights[run], layout[1], nets[0])
        evaluate_run(run, nets, owners, layout, data, head, scratch, slopes[run], results[run])


@inlined
def evaluate_run(
    run: int,
    nets: Array,
    owners: Array,
    layout: Layout,
    data: Data,
    head: int,
    scratch: tuple[Array, ...],
    slopes: Array,
    results: Array,
) -> None:
    (path, actions, lengths, ahead), (levels, outputs, played, numbers) = data, scratch
    for episode, length in enumerate(lengths[run]):
        for t in range(results.shape[1]):
            results[episode, t] = 0.0
        for chunk, first in enumerate(range(0, length, LANES)):
            count = min(LANES, length - first)
            copy(path[run, episode], first + ahead, count, levels)
            copy(actions[run, episode], first, count, played.T)
            layers.forward(layout, nets, owners, levels, count, outputs)
            store(numbers, 0, 0, heads.apply(head, outputs, nets[0, -1], played, slopes[episode, chunk]))
            for t in range(count):
                results[episode, first + t] = numbers[0, t]


@compiled
def differentiate(
    first_run: int,
    last_run: int,
    weights: Array,
    layout: Layout,
    data: Data,
    slopes: Array,
    upstream: Array,
    gradient: Array,
) -> None:
    """The gradient of sum(upstream * results) in each run's weights. `upstream` may have just one step."""
    sizes, places, _ = layout
    nets, grads, owners = (
        layers.blank_nets(sizes, 1),
        layers.blank_nets(sizes, 1)[0],
        np.zeros(LANES, np.uintp),
    )
    scratch, flat = (
        (layers.blank_levels(sizes)[0], table(slopes.shape[3], LANES), table(1, LANES)),
        grads.ravel(),
    )
    for run in range(first_run, last_run):
        layers.unpack(weights[run], places, nets[0])
        flat.fill(0.0)
        differentiate_run(run, nets, owners, layout, data, scratch, slopes[run], upstream[run], grads)
        for k in range(len(places)):
            gradient[run, k] = flat[places[k]]


@inlined
def differentiate_run(
    run: int,
    nets: Array,
    owners: Array,
    layout: Layout,
    data: Data,
    scratch: tuple[Array, ...],
    slopes: Array,
    upstream: Array,
    grads: Array,
) -> None:
    (path, _, lengths, ahead), (levels, pulls, shares), outputs = data, scratch, layout[0][-1]
    for episode, length in enumerate(lengths[run]):
        for chunk, first in enumerate(range(0, length, LANES)):
            count = min(LANES, length - first)
            for t in range(count):
                shares[0, t] = upstream[episode, np.uintp(min(first + t, upstream.shape[1] - 1))]
            for t in range(count, LANES):
                shares[0, t] = 0.0
            for k in range(len(pulls)):
                store(pulls, k, 0, load(slopes[episode, chunk], k, 0) * load(shares, 0, 0))
            copy(path[run, episode], first + ahead, count, levels)
            layers.fill_levels(layout, nets, owners, levels, count)
            layers.backward(layout, nets[0], levels, pulls, count, grads)
            for k in range(outputs, len(pulls)):
                grads[-1, k - outputs] += added_up(load(pulls, k, 0))
