"""The exercise, with its model gradient, known slips and hidden cases. Students get it as numbers only."""

from collections.abc import Callable
from typing import Any

import numpy as np

from classroom.marking import Cases, Exercise, Slip, model_answer

from .gradient import shape_mistakes
from .landing import Landing
from .replay import USUAL, Settings
from .updates import Updates


def make_batch(n: int, d: int, sigma: float) -> dict[str, Any]:
    rng = np.random.default_rng([n, d])
    mu = rng.uniform(-2, 2, d).round(1)
    thetas = (mu + sigma * rng.standard_normal((n, d))).round(1)
    rewards = -rng.uniform(0.1, 2, n).round(1)
    return {"thetas": thetas, "rewards": rewards, "mu": mu, "sigma": sigma}


@model_answer
def model(
    thetas: np.ndarray,
    rewards: np.ndarray,
    mu: np.ndarray,
    sigma: float,
    weights: Callable = lambda rewards: rewards - rewards.mean(),
    centre: Callable = lambda mu: mu,
    spread: Callable = lambda sigma: sigma**2,
    count: Callable = lambda n, d: n,
    sign: int = 1,
) -> np.ndarray:
    """Lecture 04's formula. A slip replaces one of its parts."""
    return sign * weights(rewards) @ (thetas - centre(mu)) / spread(sigma) / count(*thetas.shape)


STANDARDISED = (
    "rewards standardised",
    "Dividing by the rewards' spread is a common trick, but another estimator.",
)
OTHER_BASELINE = "wrong baseline", "You subtract something, but not the b that the exercise defines."
SIGMA_POWER = "wrong factor of σ", "Differentiate the Gaussian's log-density again: what is left of σ?"
OTHER_COUNT = "wrong divisor", "Average over the throws: not over the parameters, nor a fixed number."
SLIPS = [
    Slip(
        "sign flipped",
        "Your estimate points downhill. Throws that beat the baseline should attract μ.",
        sign=-1,
    ),
    Slip(
        "no baseline",
        "Each throw is weighted by its raw reward. Compare it with the rest of its batch.",
        weights=lambda r: r,
    ),
    *(
        Slip(
            *STANDARDISED,
            weights=lambda r, k=k: (r - r.mean()) / np.sqrt(r.var() * len(r) / np.float64(len(r) - k)),
        )
        for k in [0, 1]
    ),
    *(Slip(*OTHER_BASELINE, weights=lambda r, b=b: r - b(r)) for b in [np.median, np.max, np.min, np.sum]),
    Slip("θ for θ − μ", "A throw's direction is measured from the policy's mean.", centre=lambda mu: 0),
    Slip(
        "σ for σ²",
        "Differentiate the Gaussian's log-density again, and watch the power of σ.",
        spread=lambda s: s,
    ),
    Slip(
        "σ is fixed",
        "It works only for the notebook's σ. Use the argument `sigma`.",
        spread=lambda s: USUAL.sigma**2,
    ),
    *(Slip(*SIGMA_POWER, spread=lambda s, p=p: s**p) for p in [0, 0.5, 3, 4, -1, -2]),
    *(Slip(*SIGMA_POWER, spread=lambda s, p=p: 2 * s**p) for p in [1, 2]),
    Slip(
        "sum for mean",
        "Your estimate grows with the batch. An expectation is estimated by an average.",
        count=lambda n, d: 1,
    ),
    Slip(
        "N − 1 for N",
        "That is the leave-one-out form. The exercise wants the plain batch average.",
        count=lambda n, d: n - 1,
    ),
    *(
        Slip(*OTHER_COUNT, count=count)
        for count in [lambda n, d: d, lambda n, d: n * d, lambda n, d: n * n, lambda n, d: 10]
    ),
]
SIZES = [(4, 3, 0.5), (10, 3, 0.3), (3, 3, 0.7), (3, 2, 2.0), (6, 5, 0.2), (1, 3, 0.4)]
GRADIENT = Cases(
    "policy_gradient",
    name="gradient",
    cases=[make_batch(*size) for size in SIZES],
    hidden=[make_batch(*size) for size in [(7, 3, 0.6), (5, 4, 1.1), (12, 3, 0.25)]],
    model=model,
    slips=SLIPS,
    slips_at_once=3,
    tolerance=1e-6,
    keeps_inputs=True,
    diagnosis=shape_mistakes,
)
HIDDEN_RUNS = [
    Settings([1.0, 0.5, -0.5], 0.4, 2.5, 0.8, 4, 6),
    Settings([0.2, -0.7, 1.2], 0.6, 5.0, 0.6, 5, 2),
]
EXERCISE = Exercise(
    name="cup",
    lecture=4,
    functions=["policy_gradient", "reinforce", "train"],
    checks=[GRADIENT, Updates(GRADIENT, HIDDEN_RUNS), Landing()],
    called="grade",
)
