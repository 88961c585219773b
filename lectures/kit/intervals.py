"""95% intervals over seeds: for a median, a difference and a count. Lecture 02 shows how to read them."""

import bisect
import math

import numpy as np
from numpy.typing import ArrayLike

from .errors import BadSetting

TAIL = 0.025


def at_most(successes: int, trials: int, chance: float) -> float:
    """The binomial distribution's lower tail, summed from logarithms so that many trials do not overflow."""
    if not 0 < chance < 1:
        return float(successes >= chance * trials)
    k = np.arange(successes + 1)
    log_ways = np.cumsum(np.log(np.where(k, trials - k + 1, 1) / np.maximum(k, 1)))
    return float(np.exp(log_ways + k * math.log(chance) + (trials - k) * math.log1p(-chance)).sum())


def median_interval(values: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Low, median and high over the first axis. Each seed is above the true median with chance 1/2.

    Under six seeds give no 95% interval, so it is then from -inf to inf.
    """
    ranked = np.sort(np.asarray(values, dtype=float), axis=0)
    outside = bisect.bisect_right(range(len(ranked)), TAIL, key=lambda k: at_most(k, len(ranked), 0.5))
    median = np.median(ranked, axis=0)
    if not outside:
        return median - np.inf, median, median + np.inf
    return ranked[outside - 1], median, ranked[-outside]


def count_interval(count: int, seeds: int) -> tuple[int, int]:
    """The counts that we might expect in the long run: Clopper and Pearson's interval, rounded."""
    halves = [(expected + 0.5) / seeds for expected in range(seeds)]
    low = bisect.bisect_left(halves, TAIL, key=lambda chance: 1 - at_most(count - 1, seeds, chance))
    high = bisect.bisect_left(halves, -TAIL, key=lambda chance: -at_most(count, seeds, chance))
    return low, high


def decimals_for(numbers: ArrayLike) -> int:
    """Enough to give the largest of them two figures."""
    largest = max((abs(x) for x in np.ravel(numbers) if math.isfinite(x)), default=0)
    return max(0, 1 - math.floor(math.log10(largest))) if largest else 0


def median_of(values: ArrayLike, digits: int | None = None) -> str:
    interval = median_interval(values)
    digits = decimals_for(interval) if digits is None else digits
    low, median, high = (f"{round(float(x), digits) + 0.0:.{digits}f}" for x in interval)
    return f"{median} ({low} to {high})"


def difference_of(values: ArrayLike, others: ArrayLike, digits: int | None = None) -> str:
    """The median of `values - others`, seed by seed. If its interval holds zero, that is said."""
    if np.shape(values) != np.shape(others):
        raise BadSetting(
            f"A difference needs as many seeds on each side, not {np.size(values)} and {np.size(others)}."
        )
    interval = median_interval(np.asarray(values, dtype=float) - np.asarray(others, dtype=float))
    digits = decimals_for(interval) if digits is None else digits
    low, median, high = (f"{float(x) + 0.0:+.{digits}f}" for x in interval)
    clear = interval[0] > 0 or interval[2] < 0
    return f"{median} ({low} to {high})" + ("" if clear else ": we cannot tell")


def count_of(flags: ArrayLike) -> str:
    count, seeds = int(np.sum(flags)), np.size(flags)
    low, high = count_interval(count, seeds)
    return f"{count} of {seeds} ({low} to {high})"
