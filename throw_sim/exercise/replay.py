"""Record one run of `reinforce`, and replay it from the throws that it made."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from classroom.marking.attempt import Attempt, attempt
from classroom.marking.cases import close

from .. import physics, rl
from .stand_in_gradient import stand_in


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


# Like the lecture's, so that a number copied from it can be named. No mark depends on their being equal.
USUAL = Settings([0.0, 0.0, 0.0], sigma=0.3, lr=4.0, decay=0.96, iters=30, batch=10)


def recorded(limit: int, name: str, function: Callable, *arguments: object) -> Attempt:
    """An attempt, with the throws that it made."""
    with rl.budget(limit, alone=True) as log:
        made = attempt(name, function, *arguments)
    return made | {"thetas": log.thetas.tolist(), "exceeded": log.exceeded}


def run_of(reinforce: Callable, settings: Settings, seed: int) -> Attempt:
    limit = 3 * settings.iters * settings.batch  # room to count a few throws too many
    arguments = np.array(settings.theta0), *settings[1:], np.random.default_rng(seed)
    return recorded(limit, "reinforce", reinforce, *arguments) | {"settings": settings}


class Replay:
    """With the run's own "gradients" if it has them, or else with the stand-in's.

    The rewards are recomputed here, so nothing rests on what the student's simulator said.
    """

    def __init__(self, run: Attempt) -> None:
        self.settings = settings = Settings(*run["settings"])
        self.result = run["value"]
        self.thetas = np.array(run["thetas"], dtype=float).reshape(settings.iters, settings.batch, 3)
        self.rewards = physics.rewards(self.thetas.reshape(-1, 3)).reshape(settings.iters, settings.batch)
        batches = zip(self.thetas, self.rewards, strict=True)
        gradients = run.get("gradients") or [stand_in(*batch, settings.sigma) for batch in batches]
        self.gradients = np.array(gradients, dtype=float).reshape(settings.iters, 3)
        self.path = self.walk(settings.step_sizes)

    def walk(self, step_sizes: np.ndarray) -> np.ndarray:
        """μ before each update, and after the last."""
        return np.cumsum([self.settings.theta0, *(step_sizes[:, None] * self.gradients)], axis=0)

    def returned(self, mu: np.ndarray) -> bool:
        return close(self.result, mu, 1e-5)

    def explained_by(self, step_sizes: np.ndarray) -> bool:
        return self.returned(self.walk(step_sizes)[-1])

    @property
    def follows(self) -> bool:
        return self.returned(self.path[-1])
