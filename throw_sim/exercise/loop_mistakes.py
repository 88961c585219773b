"""What a replay shows to be wrong with `reinforce`: the size of its steps, or the draw of its throws."""

import numpy as np

from classroom.marking.cases import rounded
from classroom.marking.report import Mistake

from .replay import USUAL, Replay, Settings

ERRORS = 6.5  # standard errors allowed to a sample statistic: chance exceeds it once in 10^10

ADVICE = {
    "decay missing": "every step has the same size. It should shrink after each update.",
    "decay applied too early": "the first step should have the full size; k counts from 0.",
    "decay applied too late": "the second step should already be smaller.",
    "decay applied only once": "the step should keep shrinking.",
    "decay compounded": "the step shrinks too fast. Shrink it once per update.",
    "decay applied per throw": "shrink the step once per batch.",
    "sign flipped": "you step against the gradient. Reward is to be climbed.",
    "learning rate missing": "your steps ignore `lr`.",
    "μ never moves": "you return theta0. Keep each update, and return the latest μ.",
    "updates do not add up": "each starts from theta0, not from the current μ.",
    "last update lost": "you return μ from before its last step.",
    "settings fixed": "you use the notebook's `lr` or `decay`, not the argument.",
}


def wrong_step_sizes(settings: Settings) -> list[tuple[str, np.ndarray]]:
    """Those that each known slip gives."""
    _, _, lr, decay, iters, batch = settings
    k, right = np.arange(iters), settings.step_sizes
    return [
        ("decay missing", np.full(iters, lr)),
        ("decay applied too early", right * decay),
        ("decay applied too late", lr * decay ** np.maximum(k - 1, 0)),
        ("decay applied only once", lr * decay ** np.minimum(k, 1)),
        ("decay applied only once", np.full(iters, lr * decay)),
        ("decay compounded", lr * decay ** (k * (k - 1) / 2)),
        ("decay compounded", lr * decay ** (k * (k + 1) / 2)),
        ("decay compounded", lr * decay ** (2 * k)),
        ("decay applied per throw", lr * decay ** (k * batch)),
        ("decay applied per throw", lr * decay ** ((k + 1) * batch)),
        ("sign flipped", -right),
        ("learning rate missing", decay**k),
        ("μ never moves", 0 * k),
        ("updates do not add up", right * (k == iters - 1)),
        ("last update lost", right * (k < iters - 1)),
        ("settings fixed", USUAL.lr * USUAL.decay**k),
        ("settings fixed", lr * USUAL.decay**k),
        ("settings fixed", USUAL.lr * decay**k),
    ]


def update_mistake(replays: list[Replay]) -> Mistake | None:
    wrong = [replay for replay in replays if not replay.follows]
    if not wrong:
        return None
    smallest = min(wrong, key=lambda replay: (replay.settings.iters, replay.settings.batch))
    first = f"Update {smallest.settings.iters} is the first to go wrong"
    for slip in zip(*(wrong_step_sizes(replay.settings) for replay in replays), strict=True):
        names, sizes = zip(*slip, strict=True)
        if all(map(Replay.explained_by, replays, sizes)):
            return Mistake(names[0], f"{first}: {ADVICE[names[0]]}")
    if all(replay.returned(replay.path[-1] - replay.path[0]) for replay in replays):
        return Mistake("theta0 ignored", f"{first}: μ starts from zero, not from theta0.")
    numbers = f"expected μ = {rounded(smallest.path[-1])}, actual {rounded(smallest.result)}"
    return Mistake("wrong update", f"{first}. With {smallest.settings}, from the throws you made: {numbers}.")


def centre_mistake(replay: Replay) -> Mistake | None:
    sigma, batch = replay.settings.sigma, replay.settings.batch
    centres = replay.thetas.mean(axis=1)
    allowed = ERRORS * sigma / np.sqrt(batch)
    for k, (centre, mu) in enumerate(zip(centres, replay.path, strict=False)):
        if np.abs(centre - mu).max() > allowed:
            stuck = np.abs(centre - replay.path[0]).max() < allowed
            where = "is still centred on theta0" if stuck else "is centred somewhere else"
            advice = f"The batch of update {k + 1} {where}. The policy moves when μ does."
            return Mistake("samples not drawn around the current μ", advice)
    return None


def noise_mistake(replay: Replay) -> Mistake | None:
    """Each batch is measured from its own mean, so this does not depend on the updates."""
    theta0, sigma, _, _, iters, batch = replay.settings
    freedom = iters * (batch - 1)
    if freedom < 100:  # too few throws to judge
        return None
    first = (replay.thetas[0] - theta0) / sigma
    if first.min() >= 0 and first.max() <= 1:
        advice = "Your noise is never negative. `rng.random` draws from 0 to 1; you need a Gaussian."
        return Mistake("uniform for normal", advice)
    noise = (replay.thetas - replay.thetas.mean(axis=1, keepdims=True)) / sigma
    rows = noise.reshape(-1, 3)
    spread = np.sqrt((rows**2).sum(axis=0) / freedom)
    if np.abs(spread - 1).max() > ERRORS / np.sqrt(2 * freedom):
        return spread_mistake(sigma * spread.mean(), sigma)
    if np.abs(np.corrcoef(rows.T) - np.eye(3)).max() > ERRORS * np.sqrt(2 / freedom):
        advice = "Aim, power and release each need a draw of their own."
        return Mistake("noise shared between parameters", advice)
    kurtosis = np.mean(rows**4) / np.mean(rows**2) ** 2  # a Gaussian has 3, a uniform 1.8
    if freedom > 500 and kurtosis < 2.2:
        return Mistake("samples not Gaussian", "The gradient formula holds for a normal distribution only.")
    if iters > 1 and np.allclose(noise[0], noise[1], atol=1e-3):
        advice = "Draw afresh for each update, from the `rng` you are given."
        return Mistake("the same noise in every batch", advice)
    return None


def spread_mistake(spread: float, sigma: float) -> Mistake:
    if abs(spread / sigma**2 - 1) < 0.2:
        advice = "Your samples' spread is the variance. numpy's `scale` is a standard deviation."
        return Mistake("σ² for σ when sampling", advice)
    if abs(spread / sigma**0.5 - 1) < 0.2:
        advice = "Your samples' variance is σ. A covariance matrix holds variances."
        return Mistake("σ for σ² when sampling", advice)
    return Mistake("wrong spread", f"With sigma={sigma} your samples spread by {spread:.2g}.")
