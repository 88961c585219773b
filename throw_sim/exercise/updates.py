"""Check 2: every update of `reinforce`.

μ is hidden inside the function, so each run is replayed from its throws. Shorter runs of the same
settings show which update is the first to go wrong.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from classroom.marking import Mistake
from classroom.marking.attempt import Attempt, attempt, problem_in
from classroom.marking.cases import close, rounded
from classroom.marking.exercise import Functions

from . import hidden
from .gradient import GRADIENT, estimate
from .lending import as_arrays, in_order, replaced
from .replay import GIVEN, Replay, Settings, recorded
from .schedules import SCHEDULES

SHORT = [
    Settings([0.5, -1.0, 0.8], sigma=0.05, lr=3.0, decay=0.7, iters=3, batch=200),  # shows centre and spread
    GIVEN._replace(iters=3),
]
LONG = Settings(
    [-4.0, 3.0, 1.0], sigma=1.5, lr=0.8, decay=0.9, iters=30, batch=4
)  # shows what goes wrong late
RUNS = (*(settings._replace(iters=iters) for settings in SHORT for iters in [1, 2, 3]), LONG)
OWN_GRADIENT_ITERS = 5  # a wrong gradient can amplify rounding without bound, so replay it only this far


@dataclass
class Updates:
    runs: Sequence[Settings] = RUNS
    name: str = "updates"
    points: int = 1

    def for_lecturer(self) -> "Updates":
        return replace(self, runs=[*self.runs, *(Settings(*loop) for loop in hidden.LOOPS)])

    def collect(self, functions: Functions) -> list[Attempt]:
        """A wrong gradient must not cost this point too, so the loop is lent the right one."""
        policy_gradient, reinforce = functions["policy_gradient"], functions["reinforce"]
        lend, runs, waiting = bool(GRADIENT.wrong(GRADIENT.collect(functions))), [], list(self.runs)

        def formula(*arguments: object, **keywords: object) -> np.ndarray:
            thetas, rewards, mu, sigma = map(np.asarray, in_order(policy_gradient, arguments, keywords)[:4])
            return estimate.__wrapped__(thetas, rewards, mu, float(sigma))  # type: ignore[attr-defined]

        with replaced(policy_gradient, formula, reinforce) if lend else as_arrays(policy_gradient, reinforce):
            for seed, settings in enumerate(waiting):
                arguments = np.array(settings.theta0), *settings[1:], np.random.default_rng(seed)
                run = recorded(3 * settings.iters * settings.batch, "reinforce", reinforce, *arguments)
                runs.append(run := run | {"settings": settings})
                if form_mistake(settings, run):
                    break
                replay = Replay(settings, run["thetas"])
                if lend and settings.iters <= OWN_GRADIENT_ITERS:
                    run["own"] = own_gradients(policy_gradient, replay)
                if settings == LONG and not replay.ends_at(run["value"]) and all(map(follows, runs[:-1])):
                    waiting += [LONG._replace(iters=iters) for iters in range(1, LONG.iters)]
        return runs

    def judge(self, runs: list[Attempt]) -> list[Mistake]:
        pairs = [(Settings(*run["settings"]), run) for run in runs]
        for settings, run in pairs:
            if mistake := form_mistake(settings, run):
                return [mistake]
        if [settings for settings, _ in pairs[: len(self.runs)]] != list(self.runs):
            raise ValueError("these are not the runs that were asked for")
        replays = [(Replay(settings, run["thetas"]), run["value"]) for settings, run in pairs]
        own = [(Replay(s, run["thetas"], run["own"]), run["value"]) for s, run in pairs if run.get("own")]
        return [] if own and not follows(runs[0]) and not update_mistakes(own) else update_mistakes(replays)


def follows(run: Attempt) -> bool:
    return Replay(Settings(*run["settings"]), run["thetas"]).ends_at(run["value"])


def own_gradients(policy_gradient: Callable, replay: Replay) -> list | None:
    """The student's gradients along the run, for a loop that reaches them by a way that cannot be lent."""
    settings, gradients = replay.settings, []
    mu = np.array(settings.theta0)
    for thetas, rewards, size in zip(replay.thetas, replay.rewards, settings.step_sizes, strict=True):
        gradient = attempt(
            "policy_gradient", policy_gradient, thetas, rewards, mu.copy(), settings.sigma
        ).get("value")
        if gradient is None or np.shape(gradient) != (3,):
            return None
        gradients.append(gradient)
        mu += size * np.array(gradient)
    return gradients


def form_mistake(settings: Settings, run: Attempt) -> Mistake | None:
    """What is wrong with a run before its numbers are looked at."""
    made, wanted = len(run["thetas"]), settings.iters * settings.batch
    if not run["exceeded"] and (problem := problem_in([run])):
        return problem
    if made == settings.batch < wanted and follows(run | {"settings": settings._replace(iters=1)}):
        return Mistake("stops after the first update", "Is `return` inside the loop? It belongs after it.")
    if run["exceeded"] or made != wanted:
        name = "over budget" if run["exceeded"] or made > wanted else "too few rollouts"
        count = "far more" if run["exceeded"] else made
        advice = f"With iters={settings.iters} and batch={settings.batch}, make exactly {wanted} rollouts"
        return Mistake(name, f"{advice}, not {count}. Throw each sample once, and nothing else.")
    if (shape := np.shape(run["value"])) != (3,):
        return Mistake(
            "wrong kind of result", f"reinforce should return the final μ, of shape (3,), not {shape}."
        )
    return None


def update_mistakes(replays: list[tuple[Replay, list]]) -> list[Mistake]:
    wrong = [(replay, mu) for replay, mu in replays if not replay.ends_at(mu)]
    if not wrong:
        return [*filter(None, (replay.sampling_mistake() for replay, _ in replays))][:1]
    replay, mu = min(wrong, key=lambda pair: (pair[0].settings.iters, pair[0].settings.batch))
    first = f"Update {replay.settings.iters} is the first to go wrong"
    for name, advice, schedule in SCHEDULES:
        if all(
            close(end, r.walk(schedule(np.arange(r.settings.iters), r.settings))[-1], 1e-5)
            for r, end in replays
        ):
            return [Mistake(name, f"{first}: {advice}")]
    if all(close(end, r.path[-1] - r.path[0], 1e-5) for r, end in replays):
        return [Mistake("theta0 ignored", f"{first}: μ starts from zero, not from theta0.")]
    numbers = f"expected μ = {rounded(replay.path[-1])}, actual {rounded(mu)}"
    return [Mistake("wrong update", f"{first}. With {replay.settings}, from the throws you made: {numbers}.")]
