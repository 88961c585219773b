"""Replay one run of `reinforce` from the throws that it made. Checks 2 and 3 share this."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from classroom.marking import Mistake
from classroom.marking.attempt import Attempt, attempt
from classroom.marking.cases import close

from .. import physics, rl
from .gradient import estimate


class Settings(NamedTuple):
    theta0: list[float]
    sigma: float
    lr: float
    decay: float
    iters: int
    batch: int

    @property
    def step_sizes(self) -> np.ndarray:
        return self.lr * self.decay ** np.arange(self.iters)

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self._asdict().items())


GIVEN = Settings([0.0, 0.0, 0.0], sigma=0.3, lr=4.0, decay=0.96, iters=30, batch=10)
ERRORS = 6.5  # standard errors allowed to a sample statistic: chance exceeds it once in 10^10

OFF_CENTRE = "samples not drawn around the current μ"


def recorded(limit: int, name: str, function: Callable, *arguments: object) -> Attempt:
    """An attempt, with the throws that it made."""
    with rl.budget(limit, alone=True) as log:
        made = attempt(name, function, *arguments)
    return made | {"thetas": log.thetas.tolist(), "exceeded": log.exceeded}


class Replay:
    """The rewards are recomputed here, so nothing rests on what the student's simulator said."""

    def __init__(self, settings: Settings, thetas: list, gradients: list | None = None) -> None:
        self.settings = settings
        self.thetas = np.array(thetas, dtype=float).reshape(settings.iters, settings.batch, 3)
        self.rewards = physics.rewards(self.thetas.reshape(-1, 3)).reshape(settings.iters, settings.batch)
        if gradients is None:  # advantages add up to zero, so the right gradient does not depend on μ
            batches = zip(self.thetas, self.rewards, strict=True)
            gradients = [estimate(thetas, rewards, thetas[0], settings.sigma) for thetas, rewards in batches]
        self.gradients = np.array(gradients, dtype=float).reshape(settings.iters, 3)
        self.path = self.walk(settings.step_sizes)

    def walk(self, step_sizes: np.ndarray) -> np.ndarray:
        """μ before each update, and after the last."""
        return np.cumsum([self.settings.theta0, *(step_sizes[:, None] * self.gradients)], axis=0)

    def ends_at(self, mu: list) -> bool:
        return close(mu, self.path[-1], 1e-5)

    def sampling_mistake(self) -> Mistake | None:
        sigma, batch = self.settings.sigma, self.settings.batch
        noise = (self.thetas - self.path[:-1, None]) / sigma
        within = (noise - noise.mean(axis=1, keepdims=True)).reshape(-1, 3)
        freedom = max(len(within) - len(noise), 1)
        spread = np.sqrt((within**2).sum(axis=0) / freedom)
        if noise[0].size > 100 and noise[0].min() >= 0 and noise[0].max() <= 1:
            return Mistake(
                "uniform for normal",
                "Your noise is never negative. `rng.random` draws from 0 to 1; you need a Gaussian.",
            )
        strays = np.abs(noise.mean(axis=1)).max(axis=1) > ERRORS * max(1, spread.max()) / np.sqrt(batch)
        if strays.any():
            k = int(strays.argmax())
            stuck = (
                k > 0
                and np.abs(self.thetas[k].mean(axis=0) - self.path[0]).max() < ERRORS * sigma / batch**0.5
            )
            where = "is still centred on theta0" if stuck else "is centred somewhere else"
            return Mistake(OFF_CENTRE, f"The batch of update {k + 1} {where}. The policy moves when μ does.")
        if freedom < 100:  # too few throws to judge their spread
            return None
        if np.abs(spread - 1).max() > ERRORS / np.sqrt(2 * freedom):
            if abs(spread.mean() / sigma - 1) < 0.2:
                return Mistake(
                    "σ² for σ when sampling",
                    "Your samples' spread is the variance. numpy's `scale` is a standard deviation.",
                )
            if abs(spread.mean() * sigma**0.5 - 1) < 0.2:
                return Mistake(
                    "σ for σ² when sampling",
                    "Your samples' variance is σ. A covariance matrix holds variances.",
                )
            return Mistake(
                "wrong spread", f"With sigma={sigma} your samples spread by {spread.mean() * sigma:.2g}."
            )
        if np.abs(np.corrcoef(within.T) - np.eye(3)).max() > ERRORS * np.sqrt(2 / freedom):
            return Mistake(
                "noise shared between parameters", "Aim, power and release each need a draw of their own."
            )
        kurtosis = np.mean(within**4) / np.mean(within**2) ** 2  # a Gaussian has 3, a uniform 1.8
        if freedom > 500 and kurtosis < 2.2:
            return Mistake(
                "samples not Gaussian", "The gradient formula holds for a normal distribution only."
            )
        if len(noise) > 1 and np.allclose(noise[0], noise[1], atol=1e-3):
            return Mistake(
                "the same noise in every batch", "Draw afresh for each update, from the `rng` you are given."
            )
        return None
