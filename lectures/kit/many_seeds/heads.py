"""What is made of a network's outputs: an action, or one number per step that can be differentiated.

A head has the steps side by side in lanes. It returns its number, and writes that number's slope in
each output to a row of `slopes`. The slopes in log σ follow in further rows.
"""

import math

import numpy as np

from throw_sim.jit import Array, compiled, inlined

from . import layers
from .layers import Layout
from .maths import exp, log
from .noise import Noise, draw
from .simd import LANES, Lanes, filled, if_above, load, store

VALUE, SOFTMAX_LOG_PROB, SOFTMAX_ENTROPY, GAUSSIAN_LOG_PROB, GAUSSIAN_ENTROPY = range(5)
HALF_LOG_2_PI = 0.9189385332046728


@inlined
def choose(outputs: Array, sigmas: Array, noise: Noise, run: int, grid: float, action: Array) -> None:
    """Sample `action`, given one state's outputs. It starts with nan if they have overflowed.

    A Gaussian's draw is rounded to multiples of `grid`. A softmax has a grid of 0.
    """
    gaussian = grid > 0
    finite, best, choice = True, -math.inf, 0
    for k in range(len(outputs)):
        luck = draw(noise, run, gaussian)
        drawn = outputs[k] + (sigmas[k] * luck if gaussian else luck)
        finite &= math.isfinite(drawn)
        choice += (k - choice) * (drawn > best)  # no branch, which the processor could only guess at
        best = max(best, drawn)
        if gaussian:
            action[k] = np.rint(drawn / grid) * grid
    if not gaussian:
        action[0] = choice
    if not finite:
        action[0] = math.nan


@compiled
def ready_to_choose(weights: Array, layout: Layout, gaussian: bool) -> Array:
    """Each row of weights as a `net`, with σ in place of log σ."""
    nets = layers.blank_nets(layout[0], len(weights))
    for run, net in enumerate(nets):
        layers.unpack(weights[run], layout[1], net)
        for column in range(0, net.shape[1] if gaussian else 0, LANES):
            store(net, len(net) - 1, column, exp(load(net, len(net) - 1, column)))
    return nets


@inlined
def softmax(entropy: bool, logits: Array, actions: Array, slopes: Array) -> Lanes:
    largest = load(logits, 0, 0)
    total = filled(0.0)
    result = filled(0.0)
    for k in range(1, len(logits)):
        largest = if_above(load(logits, k, 0), largest, load(logits, k, 0), largest)
    for k in range(len(logits)):
        odds = exp(load(logits, k, 0) - largest)
        store(slopes, k, 0, odds)
        total += odds
    share = 1.0 / total
    log_total = log(total)
    action = load(actions, 0, 0)
    for k in range(len(logits)):
        p = load(slopes, k, 0) * share
        log_p = load(logits, k, 0) - largest - log_total
        weight = 0.0 - p if entropy else if_above((action - k) * (action - k), 0.0, 0.0, 1.0)
        result += weight * log_p
        store(slopes, k, 0, weight if entropy else weight - p)
    for k in range(len(logits) if entropy else 0):
        store(slopes, k, 0, load(slopes, k, 0) * (load(logits, k, 0) - largest - log_total + result))
    return result


@inlined
def gaussian(entropy: bool, means: Array, log_sigmas: Array, actions: Array, slopes: Array) -> Lanes:
    result = filled(0.0)
    for k in range(len(means)):
        precision = exp(filled(-log_sigmas[k]))
        z = (load(actions, k, 0) - load(means, k, 0)) * precision
        spread = log_sigmas[k] + HALF_LOG_2_PI
        result += filled(spread + 0.5) if entropy else -0.5 * z * z - spread
        store(slopes, k, 0, filled(0.0) if entropy else z * precision)
        store(slopes, len(means) + k, 0, filled(1.0) if entropy else z * z - 1.0)
    return result


@inlined
def apply(head: int, outputs: Array, log_sigmas: Array, actions: Array, slopes: Array) -> Lanes:
    if head in (SOFTMAX_LOG_PROB, SOFTMAX_ENTROPY):
        return softmax(head == SOFTMAX_ENTROPY, outputs, actions, slopes)
    if head in (GAUSSIAN_LOG_PROB, GAUSSIAN_ENTROPY):
        return gaussian(head == GAUSSIAN_ENTROPY, outputs, log_sigmas, actions, slopes)
    store(slopes, 0, 0, filled(1.0))
    return load(outputs, 0, 0)
