"""The throw as a one-step environment: θ = [aim, power, release] in, a reward out."""

import contextlib
import math
import reprlib
import threading
from collections.abc import Iterator
from numbers import Integral, Number

import numpy as np
from numpy.typing import ArrayLike

from . import physics
from .flight import Throw, simulate

# The exercise: with each of these seeds, `train` must land the ball within this many rollouts.
SEEDS, BUDGET = (3, 17, 101), 300

ONE = "theta must be 3 finite numbers, [aim, power, release]"
MANY = "thetas must be finite numbers of shape (N, 3), one row [aim, power, release] per throw"


class BudgetExceeded(RuntimeError):
    """One throw too many inside `budget`."""


class Log:
    """The throws made inside one `budget`, in order. `len(log)` counts them."""

    def __init__(self, limit: int) -> None:
        self.limit, self.used, self.exceeded = limit, 0, False
        self._thetas = [np.empty((0, 3))]
        self._rewards = [np.empty(0)]

    @property
    def thetas(self) -> np.ndarray:
        return np.concatenate(self._thetas)

    @property
    def rewards(self) -> np.ndarray:
        return np.concatenate(self._rewards)

    def __len__(self) -> int:
        return self.used

    def __repr__(self) -> str:
        return f"{self.used} of {self.limit} rollouts used"


_open_logs: dict[threading.Thread, list[Log]] = {}
_counting = threading.Lock()


def _logs_in_force() -> list[Log]:
    """This thread's. A worker with no budget of its own throws within the main thread's."""
    return _open_logs.get(threading.current_thread()) or _open_logs.get(threading.main_thread(), [])


@contextlib.contextmanager
def budget(limit: int, *, alone: bool = False) -> Iterator[Log]:
    """Count and record every throw in the block. Enclosing budgets count them too, unless `alone`."""
    if isinstance(limit, bool) or not isinstance(limit, Integral) or limit < 0:
        raise ValueError(f"A budget is a whole number of throws, 0 or more, not {limit!r}.")
    thread, log = threading.current_thread(), Log(int(limit))
    before = _open_logs.get(thread)
    _open_logs[thread] = [log] if alone else [*_logs_in_force(), log]
    try:
        yield log
    finally:
        if before:
            _open_logs[thread] = before
        else:
            del _open_logs[thread]


def rollout(theta: ArrayLike) -> float:
    """The reward of one throw: minus the miss, in metres."""
    return float(_play(_checked(theta, 1)[None])[0])


def rollouts(thetas: ArrayLike) -> np.ndarray:
    """(N, 3) -> (N,). Each row is one rollout."""
    return _play(_checked(thetas, 2))


def throw(theta: ArrayLike) -> Throw:
    """One throw, with its path. It counts as a rollout."""
    theta = _checked(theta, 1)
    _play(theta[None])
    return simulate(theta)


def _holds_numbers(array: np.ndarray) -> bool:
    if array.dtype == object:
        return all(isinstance(value, Number) for value in array.flat)
    return array.dtype.kind in "fiub"


def _checked(given: ArrayLike, dimensions: int) -> np.ndarray:
    """A float64 copy, which the caller cannot change afterwards."""
    expected = ONE if dimensions == 1 else MANY
    try:
        array = np.asarray(given)
        if not _holds_numbers(array):
            raise TypeError
        array = array.astype(np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{expected}, but got {reprlib.repr(given)}.") from None
    if array.ndim != dimensions or array.shape[-1] != 3:
        other = {(1, 2): " For a batch, use rl.rollouts.", (2, 1): " For one throw, use rl.rollout."}
        raise ValueError(f"{expected}, but got shape {array.shape}.{other.get((dimensions, array.ndim), '')}")
    # For three numbers, plain Python is quicker than numpy.
    finite = all(map(math.isfinite, array.tolist())) if dimensions == 1 else np.isfinite(array).all()
    if not finite:
        raise ValueError(f"{expected}, but got nan or inf.")
    return array


def _play(thetas: np.ndarray) -> np.ndarray:
    rewards, logs = physics.rewards(thetas), _logs_in_force()
    with _counting:
        for log in logs:
            if log.used + len(thetas) > log.limit:
                log.exceeded = True
                raise BudgetExceeded(f"Over budget: {log}, and {len(thetas)} more asked for.")
        for log in logs:
            log.used += len(thetas)
            log._thetas.append(thetas)
            log._rewards.append(rewards.copy())
    return rewards


throw([0, 0, 0])  # compile on import, not in the middle of a lecture or once per hand-in
