"""Are a run's throws fresh Gaussian draws around the current μ, with spread σ?"""

import numpy as np

from classroom.marking.report import Mistake

from .replay import Replay

ERRORS = 6.5  # standard errors allowed to a sample statistic: chance exceeds it once in 10^10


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
