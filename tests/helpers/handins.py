"""Hand-ins for tests: a correct one, and edits that turn it into others."""

from throw_sim import physics, rl

# Whether a slip still lands depends on the task, which a lecturer may change.
CUP = physics.CUP_X, physics.CUP_Y, physics.CUP_RADIUS, physics.CUP_HEIGHT
AS_RELEASED = (CUP, rl.SEEDS, rl.BUDGET) == ((1.83, 0.12, 0.045, 0.12), (3, 17, 101), 300)

CORRECT = """\
import numpy as np
from throw_sim import rl


def policy_gradient(thetas, rewards, mu, sigma):
    weights = rewards - rewards.mean()
    terms = weights[:, None] * (thetas - mu) / sigma**2
    return terms.mean(axis=0)


def reinforce(theta0, sigma, lr, decay, iters, batch, rng):
    mu = np.array(theta0, dtype=float)
    for k in range(iters):
        thetas = rng.normal(mu, sigma, (batch, 3))
        rewards = rl.rollouts(thetas)
        mu = mu + lr * decay**k * policy_gradient(thetas, rewards, mu, sigma)
    return mu


def train(seed):
    iters = rl.BUDGET // 10
    return reinforce(np.zeros(3), 0.3, 4.0, 0.96, iters, batch=10, rng=np.random.default_rng(seed))
"""
DRAW = "rng.normal(mu, sigma, (batch, 3))"
LOOP_START = "mu = np.array(theta0, dtype=float)"


def edited(*changes):
    """`edited(old, new, old, new, ...)`"""
    source = CORRECT
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new, 1)
    return source


def in_loop(code):
    return edited(LOOP_START, f"{code}\n    {LOOP_START}")
