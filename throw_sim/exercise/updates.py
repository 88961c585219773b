"""Check 2: every update of `reinforce`, whatever the state of `policy_gradient`.

μ is hidden inside the function, so each run is replayed from its throws. Shorter runs of the same
settings show which update is the first to go wrong.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from classroom.marking.attempt import Attempt, attempt, problem_in
from classroom.marking.cases import Cases
from classroom.marking.exercise import Functions
from classroom.marking.report import Mistake

from .loop_mistakes import centre_mistake, noise_mistake, update_mistake
from .replay import USUAL, Replay, Settings, run_of
from .stand_in_gradient import Loan, as_arrays, replaced

PAIRS = Settings([-1.0, -2.0, 0.5], sigma=0.05, lr=40.0, decay=0.8, iters=3, batch=2)
WIDE = Settings([0.5, -1.0, 0.8], sigma=0.05, lr=3.0, decay=0.7, iters=3, batch=200)  # shows the spread
LONG = Settings([-4.0, 3.0, 1.0], sigma=1.5, lr=0.8, decay=0.9, iters=30, batch=2)  # shows late mistakes
RUNS = (*(settings._replace(iters=iters) for settings in [PAIRS, WIDE, USUAL] for iters in [1, 2, 3]), LONG)


@dataclass
class Updates:
    gradient: Cases  # the first check
    hidden: Sequence[Settings]  # added in class grading
    runs: Sequence[Settings] = RUNS
    name, points = "updates", 1

    def for_lecturer(self) -> "Updates":
        return replace(self, runs=[*self.runs, *self.hidden], hidden=())

    def for_students(self) -> "Updates":
        return replace(self, gradient=self.gradient.for_students(), hidden=())

    def collect(self, functions: Functions) -> list[Attempt]:
        """The loop is lent a stand-in first, so that a broken gradient cannot cost this point too."""
        policy_gradient, reinforce = functions["policy_gradient"], functions["reinforce"]
        loan = Loan(policy_gradient)
        with replaced(functions, loan):
            lent = self.play(reinforce, lambda run: run | {"lent": loan.used})
        if loan.used and not self.judge(lent):
            return lent
        with as_arrays(functions):
            own = self.play(reinforce, lambda run: run | {"gradients": gradients_along(run, policy_gradient)})
        if not self.gradient.wrong(self.gradient.collect(functions)):
            return own
        # A loop may reach a wrong gradient by a way that cannot be lent, such as a default argument.
        replayed = all(run.get("gradients") for run in own)
        return own if replayed and not loan.used and not self.judge(own) else lent

    def play(self, reinforce: Callable, annotated: Callable[[Attempt], Attempt]) -> list[Attempt]:
        runs: list[Attempt] = []
        waiting = list(self.runs)
        for seed, settings in enumerate(waiting):
            run = run_of(reinforce, settings, seed)
            if form_mistake(run):
                return [*runs, run]
            runs.append(annotated(run))
            if settings == LONG and only_the_last_is_wrong(runs):
                waiting += [LONG._replace(iters=iters) for iters in range(1, LONG.iters)]
        return runs

    def judge(self, runs: list[Attempt]) -> list[Mistake]:
        for run in runs:
            if mistake := form_mistake(run):
                return [mistake]
        replays = [Replay(run) for run in runs]
        if [replay.settings for replay in replays[: len(self.runs)]] != list(self.runs):
            raise ValueError("these are not the runs that were asked for")
        known = [replay for run, replay in zip(runs, replays, strict=True) if can_be_replayed(run)]
        mistakes = [update_mistake(known), *map(noise_mistake, replays), *map(centre_mistake, known)]
        return [mistake for mistake in mistakes if mistake][:1]


def can_be_replayed(run: Attempt) -> bool:
    """A loop with its own formula written in still agrees with the stand-in on batches of two."""
    return bool(run.get("lent") or run.get("gradients")) or Settings(*run["settings"]).batch == 2


def only_the_last_is_wrong(runs: list[Attempt]) -> bool:
    *earlier, last = filter(can_be_replayed, runs)
    return not Replay(last).follows and all(Replay(run).follows for run in earlier)


def gradients_along(run: Attempt, policy_gradient: Callable) -> list | None:
    """What the student's function says of each batch, if it gives a direction for all of them."""
    replay, gradients = Replay(run), []
    mu = np.array(replay.settings.theta0)
    sigma = replay.settings.sigma
    for thetas, rewards, size in zip(replay.thetas, replay.rewards, replay.settings.step_sizes, strict=True):
        made = attempt("policy_gradient", policy_gradient, thetas, rewards, mu.copy(), sigma)
        gradient = made.get("value", 0)
        if np.shape(gradient) != (3,) or not any(gradient):
            return None
        gradients.append(gradient)
        mu += size * np.array(gradient)
    return gradients


def form_mistake(run: Attempt) -> Mistake | None:
    """What is wrong with a run before its numbers are looked at."""
    settings = Settings(*run["settings"])
    made = len(run["thetas"])
    wanted = settings.iters * settings.batch
    if not run["exceeded"] and (problem := problem_in([run])):
        return problem
    if made == settings.batch < wanted and Replay(run | {"settings": settings._replace(iters=1)}).follows:
        return Mistake("stops after the first update", "Is `return` inside the loop? It belongs after it.")
    if run["exceeded"] or made != wanted:
        name = "over budget" if run["exceeded"] or made > wanted else "too few rollouts"
        count = "far more" if run["exceeded"] else made
        advice = f"With iters={settings.iters} and batch={settings.batch}, make exactly {wanted} rollouts"
        return Mistake(name, f"{advice}, not {count}. Throw each sample once, and nothing else.")
    if (shape := np.shape(run["value"])) != (3,):
        advice = f"reinforce should return the final μ, of shape (3,), not {shape}."
        return Mistake("wrong kind of result", advice)
    return None
