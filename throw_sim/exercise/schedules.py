"""The known slips in the size of the step."""

from collections.abc import Callable

import numpy as np

from .replay import GIVEN, Settings

# Wrong step sizes, from the update's number k and the settings s.
SCHEDULES: list[tuple[str, str, Callable[[np.ndarray, Settings], np.ndarray]]] = [
    (
        "decay missing",
        "every step has the same size. It should shrink after each update.",
        lambda k, s: s.lr + 0 * k,
    ),
    (
        "decay applied too early",
        "the first step should have the full size; k counts from 0.",
        lambda k, s: s.step_sizes * s.decay,
    ),
    (
        "decay applied only once",
        "the step should keep shrinking.",
        lambda k, s: s.lr * s.decay ** np.minimum(k, 1),
    ),
    (
        "decay applied only once",
        "the steps are all alike, and all shrunk.",
        lambda k, s: s.lr * s.decay + 0 * k,
    ),
    (
        "decay applied too late",
        "the second step should already be smaller.",
        lambda k, s: s.lr * s.decay ** np.maximum(k - 1, 0),
    ),
    (
        "decay compounded",
        "the step shrinks too fast. Shrink it once per update.",
        lambda k, s: s.lr * s.decay ** (k * (k - 1) / 2),
    ),
    (
        "decay compounded",
        "the step shrinks too fast. Shrink it once per update.",
        lambda k, s: s.lr * s.decay ** (k * (k + 1) / 2),
    ),
    (
        "decay compounded",
        "the step shrinks too fast. Shrink it once per update.",
        lambda k, s: s.lr * s.decay ** (2 * k),
    ),
    (
        "decay applied per throw",
        "shrink the step once per batch.",
        lambda k, s: s.lr * s.decay ** (k * s.batch),
    ),
    (
        "decay applied per throw",
        "shrink the step once per batch.",
        lambda k, s: s.lr * s.decay ** ((k + 1) * s.batch),
    ),
    ("sign flipped", "you step against the gradient. Reward is to be climbed.", lambda k, s: -s.step_sizes),
    ("learning rate missing", "your steps ignore `lr`.", lambda k, s: s.decay**k),
    ("μ never moves", "you return theta0. Keep each update, and return the latest μ.", lambda k, s: 0 * k),
    (
        "updates do not add up",
        "each starts from theta0, not from the current μ.",
        lambda k, s: s.step_sizes * (k == s.iters - 1),
    ),
    (
        "last update lost",
        "you return μ from before its last step.",
        lambda k, s: s.step_sizes * (k < s.iters - 1),
    ),
    (
        "settings fixed",
        "you use the notebook's `lr` and `decay`, not the arguments.",
        lambda k, s: GIVEN.lr * GIVEN.decay**k,
    ),
    (
        "settings fixed",
        "you use the notebook's `decay`, not the argument.",
        lambda k, s: s.lr * GIVEN.decay**k,
    ),
    ("settings fixed", "you use the notebook's `lr`, not the argument.", lambda k, s: GIVEN.lr * s.decay**k),
]
