"""Check 3: `train` learns its way into the cup, within budget and repeatably.

How it learns is for the other two checks to mark. That it learns shows when it is told nothing.
"""

import contextlib
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from classroom.marking.attempt import Attempt, problem_in
from classroom.marking.exercise import Functions
from classroom.marking.report import Mistake
from classroom.marking.side_effects import swapped

from .. import physics, rl
from ..flight import simulate
from ..rl import BUDGET, SEEDS
from .replay import recorded
from .stand_in_gradient import as_arrays

OVER_BUDGET = Mistake(
    "over budget",
    f"train makes more than {BUDGET} rollouts. Every throw counts, even one just to print the miss.",
    symptom=True,
)
NOT_A_THROW = Mistake("wrong kind of result", "train should return μ: three finite numbers.", symptom=True)
GLOBAL_STATE = Mistake(
    "global random state",
    "The same seed gives a different μ the second time. Draw from the `rng` you are given, "
    "not from `np.random` or another generator, and keep nothing between calls.",
)
SEED_IGNORED = Mistake("seed ignored", "Every seed makes the same throws. Draw from the `rng` you are given.")
NOT_LEARNED = Mistake(
    "μ does not follow from the rollouts",
    "train gets close to the cup even when the rewards tell it nothing. Start from θ = 0, and learn.",
)


class Landing:
    name, points = "landing", 1

    def for_lecturer(self) -> "Landing":
        return self

    for_students = for_lecturer

    def collect(self, functions: Functions) -> list[Attempt]:
        """A run for each seed, with the μ that a repeat and a blind run end at."""
        runs = []
        with as_arrays(functions):
            for seed in SEEDS:
                run = recorded(BUDGET, "train", functions["train"], seed)
                run["repeat"] = recorded(BUDGET, "train", functions["train"], seed).get("value")
                with blindfolded(seed):
                    run["blind"] = recorded(BUDGET, "train", functions["train"], seed).get("value")
                runs.append(run)
        return runs

    def judge(self, runs: list[Attempt]) -> list[Mistake]:
        if any(run["exceeded"] for run in runs):
            return [OVER_BUDGET]
        if problem := problem_in(runs):
            return [replace(problem, symptom=True)]
        if not all(is_throw(run["value"]) for run in runs):
            return [NOT_A_THROW]
        if any(run["value"] != run["repeat"] for run in runs):
            return [GLOBAL_STATE]
        if all(is_throw(run["blind"]) and miss(run["blind"]) < miss([0, 0, 0]) / 2 for run in runs):
            return [NOT_LEARNED]
        if any(run["thetas"] and run["thetas"] == runs[0]["thetas"] for run in runs[1:]):
            return [SEED_IGNORED]
        for seed, run in zip(SEEDS, runs, strict=True):
            if not simulate(np.array(run["value"], dtype=float)).in_cup:
                seen = f"With seed {seed} it is {100 * miss(run['value']):.1f} cm from the centre."
                return [Mistake("misses the cup", f"{seen} Is train as given?", symptom=True)]
        return []


def blindfolded(seed: int) -> contextlib.AbstractContextManager[None]:
    """The arm ignores θ, and makes a slightly shaky throw of θ = 0. So rewards differ, but say nothing."""
    rng = np.random.default_rng([seed, 1])  # a stream apart from train's own
    checked = rl._checked  # every θ passes through this on its way to the arm
    return swapped(rl, "_checked", lambda *given: rng.normal(0, 1e-3, checked(*given).shape))


def is_throw(mu: ArrayLike | None) -> bool:
    return mu is not None and np.shape(mu) == (3,) and bool(np.isfinite(mu).all())


def miss(mu: list[float]) -> float:
    return -physics.rewards(np.array([mu], dtype=float))[0]
