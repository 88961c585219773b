"""The known slips in the size of the step."""

from collections.abc import Callable

import numpy as np

from .replay import GIVEN, Settings

NO_DECAY = "decay missing", "every step has the same size. It should shrink after each update."
EARLY = "decay applied too early", "the first step should have the full size; k counts from 0."
LATE = "decay applied too late", "the second step should already be smaller."
ONCE = "decay applied only once", "the step should keep shrinking."
COMPOUNDED = "decay compounded", "the step shrinks too fast. Shrink it once per update."
PER_THROW = "decay applied per throw", "shrink the step once per batch."
DOWNHILL = "sign flipped", "you step against the gradient. Reward is to be climbed."
NO_RATE = "learning rate missing", "your steps ignore `lr`."
STILL = "μ never moves", "you return theta0. Keep each update, and return the latest μ."
NO_SUM = "updates do not add up", "each starts from theta0, not from the current μ."
LAST_LOST = "last update lost", "you return μ from before its last step."
FIXED = "settings fixed", "you use the notebook's `lr` or `decay`, not the argument."

# Wrong step sizes, from the update's number k and the settings s.
SCHEDULES: list[tuple[str, str, Callable[[np.ndarray, Settings], np.ndarray]]] = [
    (*NO_DECAY, lambda k, s: s.lr + 0 * k),
    (*EARLY, lambda k, s: s.step_sizes * s.decay),
    (*LATE, lambda k, s: s.lr * s.decay ** np.maximum(k - 1, 0)),
    (*ONCE, lambda k, s: s.lr * s.decay ** np.minimum(k, 1)),
    (*ONCE, lambda k, s: s.lr * s.decay + 0 * k),
    (*COMPOUNDED, lambda k, s: s.lr * s.decay ** (k * (k - 1) / 2)),
    (*COMPOUNDED, lambda k, s: s.lr * s.decay ** (k * (k + 1) / 2)),
    (*COMPOUNDED, lambda k, s: s.lr * s.decay ** (2 * k)),
    (*PER_THROW, lambda k, s: s.lr * s.decay ** (k * s.batch)),
    (*PER_THROW, lambda k, s: s.lr * s.decay ** ((k + 1) * s.batch)),
    (*DOWNHILL, lambda k, s: -s.step_sizes),
    (*NO_RATE, lambda k, s: s.decay**k),
    (*STILL, lambda k, s: 0 * k),
    (*NO_SUM, lambda k, s: s.step_sizes * (k == s.iters - 1)),
    (*LAST_LOST, lambda k, s: s.step_sizes * (k < s.iters - 1)),
    (*FIXED, lambda k, s: GIVEN.lr * GIVEN.decay**k),
    (*FIXED, lambda k, s: s.lr * GIVEN.decay**k),
    (*FIXED, lambda k, s: GIVEN.lr * s.decay**k),
]
