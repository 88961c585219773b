"""A network of any shape, forward and backward, with a layer's units side by side in lanes.

`sizes` lists the widths from input to output. `net` is one network's weights, as a table:

    each hidden layer    a row per input, with its weights into all units; then a row of biases
    the output layer     a row per output, with its weights from all units; then a row of biases
    last                 a row of log σ, which only a Gaussian policy uses

`levels` holds the inputs and each hidden layer's activity for up to LANES states: state t of layer l
is row `l * LANES + t`. `outputs` has a row per output, and a column per state.
"""

import itertools

import numpy as np

from throw_sim.jit import Array, compiled, inlined

from . import maths
from .simd import LANES, Lanes, added_up, filled, if_above, load, store, table, whole_lanes

Layout = tuple[Array, Array, bool]  # sizes, places, and whether the activation is tanh


def places(sizes: list[int], sigmas: int) -> Array:
    """The place in the flattened `net` of each weight, in the order of an `nn.Sequential`'s parameters."""
    found, top = [], 0
    for layer, (inputs, outputs) in enumerate(itertools.pairwise(sizes), 2):
        unit, source = np.indices((outputs, inputs)).reshape(2, -1)
        found.append((top + unit, source) if layer == len(sizes) else (top + source, unit))
        top += outputs if layer == len(sizes) else inputs
        found.append((np.full(outputs, top), np.arange(outputs)))
        top += 1
    found.append((np.full(sigmas, top), np.arange(sigmas)))
    rows, columns = np.hstack(found)
    return (rows * whole_lanes.py_func(max(sizes[1:])) + columns).astype(np.uint32)


@inlined
def height(sizes: Array) -> int:
    rows = sizes[-1] + 2
    for layer in range(len(sizes) - 2):
        rows += sizes[layer] + 1
    return rows


@compiled
def blank_nets(sizes: Array, count: int) -> Array:
    nets = table(count * height(sizes), sizes[1:].max())
    return nets.reshape(count, height(sizes), nets.shape[1])


@inlined
def unpack(weights: Array, places: Array, net: Array) -> None:
    flat = net.flat
    for k in range(len(places)):
        flat[places[k]] = weights[k]


@compiled
def blank_levels(sizes: Array) -> tuple[Array, Array]:
    """`levels`, with a spare layer for `backward`, and `outputs`."""
    return table(len(sizes) * LANES, sizes.max()), table(sizes[-1], LANES)


@inlined
def mix(total: Lanes, factors: Array, count: int, rows: Array, top: int, column: int) -> Lanes:
    """`total` plus a weighted sum of `count` rows, from `top` down."""
    for k in range(count):
        total += factors[k] * load(rows, top + k, column)
    return total


@inlined
def dot(a: Array, a_row: int, b: Array, b_row: int, width: int) -> float:
    total = load(a, a_row, 0) * load(b, b_row, 0)
    for column in range(LANES, width, LANES):
        total += load(a, a_row, column) * load(b, b_row, column)
    return added_up(total)


@inlined
def fill_levels(layout: Layout, nets: Array, owners: Array, levels: Array, count: int) -> None:
    """Work out the hidden layers of the first `count` states. State t goes through `nets[owners[t]]`."""
    sizes, _, tanh = layout
    top = below = 0
    for layer in range(1, len(sizes) - 1):
        inputs = sizes[layer - 1]
        for column in range(0, sizes[layer], LANES):
            for t in range(count):
                net = nets[owners[t]]
                x = mix(
                    load(net, top + inputs, column), levels[np.uintp(below + t)], inputs, net, top, column
                )
                store(levels, below + LANES + t, column, maths.tanh(x) if tanh else if_above(0.0, x, 0.0, x))
        top, below = top + inputs + 1, below + LANES


@inlined
def forward(layout: Layout, nets: Array, owners: Array, levels: Array, count: int, outputs: Array) -> None:
    fill_levels(layout, nets, owners, levels, count)
    depth, biases = len(layout[0]) - 2, nets.shape[1] - 2
    for k in range(len(outputs)):
        for t in range(count):
            net = nets[owners[t]]
            weighted = dot(net, biases - len(outputs) + k, levels, depth * LANES + t, layout[0][depth])
            outputs[k, t] = weighted + net[biases, k]


@inlined
def backward(layout: Layout, net: Array, levels: Array, pulls: Array, count: int, grads: Array) -> None:
    """Add to `grads`, a table like `net`, the gradient of sum(pulls * outputs) over `count` states.

    It follows `fill_levels`. On the way down, each level is overwritten with the pull on its units.
    """
    sizes, _, tanh = layout
    outputs, depth = sizes[-1], len(sizes) - 2
    top = len(net) - outputs - 2
    here = depth * LANES
    spare = len(levels) - LANES
    for k in range(outputs):
        grads[top + outputs, k] += added_up(load(pulls, k, 0))
    for column in range(0, sizes[depth], LANES):
        for k in range(outputs):
            store(
                grads,
                top + k,
                column,
                mix(load(grads, top + k, column), pulls[k], count, levels, here, column),
            )
        for t in range(count):
            pull = mix(filled(0.0), pulls[:, t], outputs, net, top, column)
            store(levels, here + t, column, through(pull, load(levels, here + t, column), tanh))
    for layer in range(depth, 0, -1):
        inputs, below = sizes[layer - 1], here - LANES
        top -= inputs + 1
        for column in range(0, sizes[layer], LANES):
            for i in range(inputs):
                total = mix(load(grads, top + i, column), levels[below:, i], count, levels, here, column)
                store(grads, top + i, column, total)
            total = load(grads, top + inputs, column)
            for t in range(count):
                total += load(levels, here + t, column)
            store(grads, top + inputs, column, total)
        for t in range(count if layer > 1 else 0):
            for i in range(inputs):
                levels[spare + t, i] = dot(net, top + i, levels, here + t, sizes[layer])
        for t in range(count if layer > 1 else 0):
            for column in range(0, inputs, LANES):
                pull = through(load(levels, spare + t, column), load(levels, below + t, column), tanh)
                store(levels, below + t, column, pull)
        here = below


@inlined
def through(pull: Lanes, level: Lanes, tanh: bool) -> Lanes:
    """A pull on a unit's activity, as a pull on its input."""
    return pull * (1.0 - level * level) if tanh else if_above(level, 0.0, pull, 0.0)
