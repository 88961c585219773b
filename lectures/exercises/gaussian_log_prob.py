"""Lecture 07: the log-density of a Gaussian policy."""

import numpy as np

from classroom.marking import Cases, Exercise, Slip, model_answer

from ..callers import TORCH_ERRORS, call


@model_answer
def model(
    actions: np.ndarray,
    means: np.ndarray,
    log_sigma: np.ndarray,
    power: int = 2,
    half: float = 0.5,
    width: int = 1,
    constant: int = 1,
    over: str = "sum",
) -> np.ndarray:
    distances = half * (actions - means) ** 2 / np.exp(power * log_sigma)
    logs = -distances - width * log_sigma - constant * np.log(2 * np.pi) / 2
    return {"sum": logs.sum(-1), "mean": logs.mean(-1), "nothing": logs}[over]


def case(actions: list, means: list, log_sigma: list) -> dict[str, np.ndarray]:
    return {"actions": np.array(actions), "means": np.array(means), "log_sigma": np.array(log_sigma)}


CASES = [
    case([[0.5, -1.0], [2.0, 0.3], [-0.4, 1.5]], [[0.0, 0.2], [1.0, 0.3], [0.6, -0.5]], [-0.7, 0.4]),
    case([[1.5], [-0.25]], [[0.5], [0.0]], [0.6]),
]
HIDDEN = [case([[0.1, 0.9, -2.0], [1.2, 0.0, 0.7]], [[0.4, 0.1, -1.0], [1.0, -0.6, 0.0]], [0.2, -0.3, -1.0])]
SLIPS = [
    Slip("σ for σ²", "A squared distance is compared with the variance.", power=1),
    Slip("half missing", "The exponent of a Gaussian has a 2 below the line.", half=1),
    Slip("width left out", "A wider Gaussian is lower. Without that term, σ would only ever grow.", width=0),
    Slip("constant left out", "The gradient is right, but a density has to integrate to one.", constant=0),
    Slip("mean over the actions", "Independent draws multiply, so their logarithms add.", over="mean"),
    Slip(
        "not summed", "A step has one log-probability, however many numbers its action holds.", over="nothing"
    ),
]
CHECK = Cases("gaussian_log_prob", CASES, model, SLIPS, HIDDEN, caller=call, errors=TORCH_ERRORS)
EXERCISE = Exercise("gaussian_log_prob", lecture=7, functions=["gaussian_log_prob"], checks=[CHECK])
