"""Lecture 03: the constant baseline with the least variance."""

import numpy as np

from classroom.marking import Cases, Exercise, Slip, model_answer

from ..callers import TORCH_ERRORS, call


@model_answer
def model(
    returns: np.ndarray, scores: np.ndarray, weight: str = "squared", divisor: str = "weights"
) -> float:
    lengths = np.linalg.norm(scores, axis=1)
    weightings = {"squared": lengths**2, "length": lengths, "none": lengths**0, "sum": scores.sum(1) ** 2}
    weights = weightings[weight]
    divisors = {"weights": weights.sum(), "count": len(returns), "none": 1}
    return weights @ returns / divisors[divisor]


def case(returns: list, scores: list) -> dict[str, np.ndarray]:
    return {"returns": np.array(returns, dtype=float), "scores": np.array(scores, dtype=float)}


CASES = [
    case([10, 20, 60], [[1, 0], [-2, 1], [3, 4]]),
    case([5, 90], [[0.5, -1], [2, 2]]),
    case([-3, 8], [[1, -1, 2, 0.5], [0, 3, 1, -1]]),
    case([12, 40, 25], [[0.5, -0.2, 0.1], [0, 0, 0], [-0.3, 0.1, 0.4]]),  # a sure policy has a score of 0
]
HIDDEN = [case([7, 31, 2, 18], [[2, 1, 0], [-1, 1, 3], [0.5, 0, 1], [4, -2, 1]])]
NOT_NORMALISED = "weights not normalised", "If all returns were equal, b should be that return."
SLIPS = [
    Slip(
        "plain mean",
        "An episode with a longer score vector adds more variance, so it should count for more.",
        weight="none",
    ),
    Slip("length for squared length", "Variance is a mean of squares.", weight="length"),
    Slip("summed before squaring", "A squared length squares each coordinate first.", weight="sum"),
    Slip(*NOT_NORMALISED, divisor="count"),
    Slip(*NOT_NORMALISED, divisor="none"),
]
CHECK = Cases("best_baseline", CASES, model, SLIPS, HIDDEN, caller=call, errors=TORCH_ERRORS)
EXERCISE = Exercise("best_baseline", lecture=3, functions=["best_baseline"], checks=[CHECK])
