"""Call the notebook's own loop for other rates and seeds, with the playing swapped for compiled playing.

Each short cut is tried by playing, and dropped if it gives another result. Nothing is kept between calls.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator

import gymnasium as gym
import numpy as np
import torch

from ..errors import Diverged, Stopped, is_interrupt
from ..many_seeds.environments import task_of
from ..many_seeds.networks import ACTIVATIONS, checked_seeds
from ..waiting import counting, progress
from .compiled_play import NotTheSame, PlayMany, PlayOne, as_row
from .run import Play, Recipe, Run, Watched, as_typed, check_finite, finished, generators_kept, typed_run

# The seeds that a class can wait for. Six are the fewest that give a median an interval.
ONE_AT_A_TIME, STEPPED_IN_PYTHON = 16, 6
TRIAL_EPISODES = 3


class Enough(BaseException):
    """Ends a trial."""


def check_repeatable(recipe: Recipe, seed: int) -> None:
    def trial() -> np.ndarray:
        def stop_early(returns: list[float]) -> None:
            check_finite(policy)
            if len(returns) == TRIAL_EPISODES:
                raise Enough

        policy, env = recipe.start(seed)
        env.before_episode = stop_early
        with contextlib.suppress(Enough):
            recipe.learn(policy, env, recipe.play)
        return as_row(policy)

    if not np.array_equal(trial(), trial(), equal_nan=True):
        raise Stopped(
            "Two runs from one seed differ, so each run is affected by the one before. "
            "Is a list, a baseline or a generator kept outside the function? Move it inside."
        )


@contextlib.contextmanager
def tried() -> Iterator[None]:
    """Whatever goes wrong in a short cut, the longer way is taken. A real slip shows again there."""
    try:
        yield
    except Exception as error:
        if isinstance(error, Diverged) or is_interrupt(error):
            raise


def learn(recipe: Recipe, policy: torch.nn.Module, env: Watched, play: Play, unit: str) -> None:
    with counting(recipe.n_episodes, unit) as loop:
        env.before_episode = loop.count
        recipe.learn(policy, env, play)


def compiled_run(recipe: Recipe, seed: int, rounding: bool) -> tuple[Run, PlayOne] | None:
    """None, if no compiled playing equals the typed playing."""
    for activation in ACTIVATIONS:
        with tried():
            play = PlayOne(recipe, seed, activation, rounding)
            learn(recipe, play.policy, play.env, play, f"episodes of seed {seed}")
            play.catch_up()
            return finished(recipe, seed, play.policy, play.env), play
    return None


def lone_run(recipe: Recipe, seed: int) -> Run:
    if compiled := compiled_run(recipe, seed, rounding=True):
        return compiled[0]
    return slow_run(recipe, seed)


def slow_run(recipe: Recipe, seed: int) -> Run:
    with counting(recipe.n_episodes, "episodes") as loop:
        return typed_run(recipe, seed, loop.count)


def all_at_once(recipe: Recipe, seeds: list[int], first: PlayOne) -> list[Run] | None:
    """None, unless the first run and the worst of the others are just what they are alone."""
    with tried():
        play = PlayMany(recipe, seeds, first)
        learn(recipe, play.policies, recipe.start(seeds[0])[1], play, "episodes of all seeds")
        runs = play.runs()
        worst = min(runs[1:], key=lambda run: run.returns.sum())
        if not np.array_equal(worst.returns, lone_run(recipe, worst.seed).returns):
            raise NotTheSame
        return runs
    return None


def what_if(
    make_policy: Callable,
    env: gym.Env,
    play: Play,
    reinforce: Callable,
    lr: float,
    n_episodes: int,
    seeds: Iterable[int],
    patient: bool = False,
) -> list[Run]:
    """What `train` would give for each seed. Unless `patient`, a slow way takes only the first few seeds."""

    def fewer(reason: str, count: int) -> list[int]:
        taken = chosen if patient else chosen[:count]
        cut = f", for the first {len(taken)} of {len(chosen)} seeds" if taken != chosen else ""
        print(f"{reason}{cut}.")
        return taken

    recipe = Recipe(make_policy, env, play, reinforce, lr, n_episodes)
    chosen = checked_seeds(seeds)
    with as_typed(recipe), generators_kept():
        check_repeatable(recipe, chosen[0])
        compiled = compiled_run(recipe, chosen[0], rounding=len(chosen) > 1)
        if not compiled:
            chosen = fewer("Compiled playing differs from your `play`, so yours is used", STEPPED_IN_PYTHON)
            return [slow_run(recipe, seed) for seed in progress(chosen, "seeds")]
        first, player = compiled
        if len(chosen) == 1:
            return [first]
        if not task_of(env):
            chosen = fewer("This task is not compiled, so gymnasium takes the steps", STEPPED_IN_PYTHON)
        if runs := all_at_once(recipe, chosen, player):
            return runs
        chosen = fewer("This loop cannot keep many runs apart, so they go one at a time", ONE_AT_A_TIME)
        return [first, *(lone_run(recipe, seed) for seed in progress(chosen[1:], "seeds"))]
