"""Check 1: `policy_gradient` on fixed batches."""

from collections.abc import Callable
from typing import Any

import numpy as np

from classroom.marking import Cases, Mistake, Slip, model_answer
from classroom.marking.attempt import Attempt, problem_in

from . import hidden


def make_batch(n: int, d: int, sigma: float) -> dict[str, Any]:
    rng = np.random.default_rng([n, d])
    mu = rng.uniform(-2, 2, d).round(1)
    thetas, rewards = (mu + sigma * rng.standard_normal((n, d))).round(1), -rng.uniform(0.1, 2, n).round(1)
    return {"thetas": thetas, "rewards": rewards, "mu": mu, "sigma": sigma}


@model_answer
def estimate(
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
        "σ is fixed", "It works only for the notebook's σ. Use the argument `sigma`.", spread=lambda s: 0.3**2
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
AXIS = "wrong axis or broadcasting"
SHAPES = (
    "thetas is (N, d) and rewards is (N,): each row takes one weight, and the average runs over the rows."
)


class Gradient(Cases):
    """Also names the mistakes that show in which shapes of batch go wrong."""

    def diagnose(self, wrong: list[int], answers: list[Attempt]) -> list[Mistake]:
        sizes, problem = [case["thetas"].shape for case in self.cases], problem_in(answers)
        seen = str(problem) if problem else self.example(wrong[0], answers)
        if all(sizes[case][0] == 1 for case in wrong):
            return [Mistake("fails on a batch of one", f"With N = 1 there is still an estimate. {seen}")]
        if all(sizes[case][1] != 3 for case in wrong):
            return [Mistake("only for three parameters", f"Take d from the arrays' shapes. {seen}")]
        if problem:
            square_runs = any(
                "value" in answer and n == d for (n, d), answer in zip(sizes, answers, strict=True)
            )
            clash = any(
                word in problem.advice for word in ["broadcast", "not aligned", "mismatch in its core"]
            )
            fails_on_oblong = "problem" in answers[0] and square_runs
            return [Mistake(AXIS, f"{SHAPES} It {problem}")] if clash or fails_on_oblong else [problem]
        for case in wrong:
            if (shape := np.shape(answers[case]["value"])) != sizes[case][1:]:
                return [
                    Mistake(AXIS, f"{SHAPES} For thetas of shape {sizes[case]} you return shape {shape}.")
                ]
        return super().diagnose(wrong, answers)


SIZES = [(4, 3, 0.5), (10, 3, 0.3), (3, 3, 0.7), (3, 2, 2.0), (6, 5, 0.2), (1, 3, 0.4)]
GRADIENT = Gradient(
    "policy_gradient",
    name="gradient",
    cases=[make_batch(*size) for size in SIZES],
    hidden=[make_batch(*size) for size in hidden.BATCHES],
    model=estimate,
    slips=SLIPS,
    slips_at_once=3,
    tolerance=1e-6,
    keeps_inputs=True,
)
