"""Check 3: `train` learns its way into the cup, within budget and repeatably."""

import contextlib
import operator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from classroom.marking import Mistake
from classroom.marking.attempt import Attempt, problem_in
from classroom.marking.exercise import Functions

from ..flight import simulate
from .lending import as_arrays, in_order, replaced
from .replay import GIVEN, Replay, Settings, recorded

SEEDS, BUDGET = (3, 17, 101), 300
OVER_BUDGET = Mistake(
    "over budget",
    f"train makes more than {BUDGET} rollouts. Every throw counts, even one just to print the miss.",
    symptom=True,
)
GLOBAL_STATE = Mistake(
    "global random state",
    "The same seed gives a different μ the second time. Draw from the `rng` you are given, "
    "not from `np.random` or another generator, and keep nothing between calls.",
)
SEED_IGNORED = Mistake("seed ignored", "Every seed makes the same throws. Draw from the `rng` you are given.")
NOT_LEARNED = Mistake(
    "μ does not follow from the rollouts",
    "Replaying train's throws from θ = 0 ends at another μ. Is train as it was given?",
    symptom=True,
)


@dataclass
class Landing:
    name: str = "landing"
    points: int = 1

    def for_lecturer(self) -> "Landing":
        return self

    def collect(self, functions: Functions) -> list[Attempt]:
        """Two runs for each seed, with the settings that `train` passed on."""
        reinforce, train, settings = functions["reinforce"], functions["train"], GIVEN

        def watched(*arguments: Any, **keywords: Any) -> object:
            nonlocal settings
            with contextlib.suppress(TypeError, ValueError):  # the call itself will show what is wrong
                _, sigma, lr, decay, iters, batch = in_order(reinforce, arguments, keywords)[:6]
                counts = operator.index(iters), operator.index(batch)
                settings = Settings(GIVEN.theta0, float(sigma), float(lr), float(decay), *counts)
            return reinforce(*arguments, **keywords)

        with as_arrays(functions["policy_gradient"], reinforce), replaced(reinforce, watched, train):
            return [recorded(BUDGET, "train", train, seed) | {"settings": settings[1:]} for seed in SEEDS * 2]

    def judge(self, runs: list[Attempt]) -> list[Mistake]:
        return learning_mistakes(runs) or misses(runs[: len(SEEDS)])


def learning_mistakes(runs: list[Attempt]) -> list[Mistake]:
    firsts, repeats = runs[: len(SEEDS)], runs[len(SEEDS) :]
    if any(run["exceeded"] for run in runs):
        return [OVER_BUDGET]
    if problem := problem_in(runs):
        return [replace(problem, symptom=True)]
    for run in runs:
        settings = Settings(GIVEN.theta0, *run["settings"])
        if not 0 < len(run["thetas"]) == settings.iters * settings.batch <= BUDGET or not settings.sigma > 0:
            return [NOT_LEARNED]
        replay = Replay(settings, run["thetas"])
        if not replay.ends_at(run["value"]):
            return [NOT_LEARNED]
        if mistake := replay.sampling_mistake():
            return [replace(mistake, symptom=True)]
    if any(first["value"] != repeat["value"] for first, repeat in zip(firsts, repeats, strict=True)):
        return [GLOBAL_STATE]
    if firsts[0]["thetas"] == firsts[1]["thetas"]:
        return [SEED_IGNORED]
    return []


def misses(runs: list[Attempt]) -> list[Mistake]:
    """These runs follow the recipe, so with the given settings they are the model answer's."""
    remarks = []
    for seed, run in zip(SEEDS, runs, strict=True):
        if not (throw := simulate(np.array(run["value"], dtype=float))).in_cup:
            miss = f"With seed {seed} it is {100 * throw.miss:.1f} cm from the centre."
            if tuple(run["settings"]) != GIVEN[1:]:
                return [Mistake("misses the cup", f"{miss} Is train as given?", symptom=True)]
            advice = f"Your work is right. {miss} Has the cup been moved beyond the reach of these settings?"
            remarks.append(Mistake("the model answer cannot land either", advice, costs=False))
    return remarks[:1]
