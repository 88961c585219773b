"""Call the notebook's own loop for other rates and seeds, with the playing swapped for compiled playing.

Each short cut is tried, and dropped if it gives another result. Nothing is kept between calls.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from torch import nn

from ..errors import Diverged, Stopped, is_interrupt, typed_place
from ..many_seeds.environments import name_of, task_of
from ..many_seeds.networks import checked_seeds
from ..waiting import progress
from .compiled_play import CompiledPlay, NotTheSame, agree, as_row
from .recipe import Recipe, as_typed, muted
from .run import Run, typed_run

# The seeds that a class can wait for. Six are the fewest that give a median an interval.
ONE_AT_A_TIME, STEPPED_IN_PYTHON = 16, 6
TRIAL_STEPS = 2  # Adam's first step shows only the gradient's signs
NEEDS_LAYERS = "Your `reinforce` works on the network's layers, or on the environment"
NEEDS_ONE_SEED = "Your `reinforce` needs one seed's own numbers"
MIXES_SEEDS = (
    "Your `reinforce` mixes the seeds, as `.mean()`, `torch.sum`, `len(rewards)` and `clip_grad_norm_` do "
    "(`log_probs.sum()` keeps them apart)"
)


class Enough(BaseException):
    """Ends a trial."""


class OneAtATime(Exception):
    """The loop cannot be run for many seeds at once. The text says why."""


@contextlib.contextmanager
def short_cut(kind: type[Exception], cause: str) -> Iterator[None]:
    """Prints nothing, and turns an error into a reason for a longer way. A real slip shows again there."""
    try:
        with muted():
            yield
    except Exception as error:
        if isinstance(error, Diverged | NotTheSame | OneAtATime) or is_interrupt(error):
            raise
        raise kind(cause + typed_place(error)) from error


def trial(recipe: Recipe, policy: nn.Module, env: gym.Env | None, play: Callable) -> np.ndarray:
    """The weights after the loop's first steps."""

    def until_enough(*arguments: Any, **options: Any) -> Any:
        seen.add(as_row(policy.parameters()).tobytes())
        if len(seen) > TRIAL_STEPS:
            raise Enough
        return play(*arguments, **options)

    seen: set[bytes] = set()
    with contextlib.suppress(Enough):
        recipe.learn(policy, env, until_enough)
    return as_row(policy.parameters())


class Question:
    """One what-if, and the seeds that it is still to be answered for."""

    def __init__(self, recipe: Recipe, seeds: list[int], patient: bool) -> None:
        self.recipe, self.seeds, self.patient = recipe, seeds, patient
        with muted():
            self.typed_start = trial(recipe, *recipe.start(seeds[0]), recipe.play)
            again = trial(recipe, *recipe.start(seeds[0]), recipe.play)
            self.example = recipe.play(*recipe.start(seeds[0]), 0)
        if not np.array_equal(self.typed_start, again):
            raise Stopped(
                "Two runs from one seed differ. Is a list, a baseline or a generator kept outside the "
                "function? Move it inside, and give a generator of your own a seed."
            )

    def slower(self, cause: object, way: str, count: int) -> None:
        """Says so, and keeps only the first few seeds."""
        taken = self.seeds if self.patient else self.seeds[:count]
        cut = f", for the first {len(taken)} of {len(self.seeds)} seeds" if taken != self.seeds else ""
        print(f"{cause}. So {way}{cut}.")
        self.seeds = taken

    def starts_alike(self, seeds: list[int]) -> bool:
        play = CompiledPlay(self.recipe, seeds, self.example)
        weights = trial(self.recipe, play.policies, None, play)
        play.check()
        return agree(self.typed_start, weights[: len(self.typed_start)])

    def compiled(self, seeds: list[int]) -> list[Run]:
        play = CompiledPlay(self.recipe, seeds, self.example)
        returns = self.recipe.learn(play.policies, None, play)
        play.check()
        return play.runs(returns)

    def alone(self, seed: int) -> Run:
        return self.compiled([seed])[0]

    def all_at_once(self, first: Run) -> list[Run]:
        """Two runs must be what they are alone: the first, and the one with the lowest return of all."""
        with short_cut(OneAtATime, NEEDS_ONE_SEED):
            if not self.starts_alike(self.seeds[:2]):
                raise OneAtATime(MIXES_SEEDS)
            runs = self.compiled(self.seeds)
            lowest = min(runs[1:], key=lambda run: run.returns.min())
            pairs = [(runs[0], first), (lowest, self.alone(lowest.seed))]
        if not all(agree(together.returns, alone.returns) for together, alone in pairs):
            raise OneAtATime(MIXES_SEEDS)
        return runs

    def every_seed(self, first: Run) -> list[Run]:
        if not task_of(self.recipe.env):
            cause = f"{name_of(self.recipe.env)}, or a wrapper round it, is not compiled"
            self.slower(cause, "gymnasium takes the steps", STEPPED_IN_PYTHON)
        try:
            return self.all_at_once(first)
        except OneAtATime as cause:
            self.slower(cause, "the seeds go one at a time", ONE_AT_A_TIME)
        with short_cut(NotTheSame, NEEDS_LAYERS):
            return [first, *map(self.alone, progress(self.seeds[1:], "more seeds"))]

    def with_compiled_play(self) -> list[Run]:
        """What the loop prints for the first seed is shown, once the answer stands."""
        with short_cut(NotTheSame, NEEDS_LAYERS):
            if not self.starts_alike(self.seeds[:1]):
                raise NotTheSame(NEEDS_LAYERS)
            with muted() as printed:
                first = self.alone(self.seeds[0])
        runs = self.every_seed(first) if len(self.seeds) > 1 else [first]
        print(printed.getvalue(), end="")
        return runs


def what_if(
    make_policy: Callable,
    env: gym.Env,
    play: Callable,
    reinforce: Callable,
    lr: float,
    n_episodes: int,
    seeds: Iterable[int],
    patient: bool = False,
) -> list[Run]:
    """What `train` would give for each seed. Unless `patient`, a slow way takes only the first few seeds."""
    recipe = Recipe(make_policy, env, play, reinforce, lr, n_episodes)
    with as_typed():
        question = Question(recipe, checked_seeds(seeds), patient)
        try:
            return question.with_compiled_play()
        except NotTheSame as cause:
            question.slower(cause, "nothing is compiled", STEPPED_IN_PYTHON)
        first = typed_run(recipe, question.seeds[0])
        with muted():
            return [first, *(typed_run(recipe, seed) for seed in progress(question.seeds[1:], "more seeds"))]
