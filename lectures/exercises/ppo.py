"""Lecture 08: GAE across the ends of episodes, and PPO's loss with its gradient."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from classroom.marking import Cases, Exercise, Slip, model_answer

from ..callers import TORCH_ERRORS, after_the_loss, gradient_of, on_tensors, with_live_values, without_resets

Array = np.ndarray


@model_answer
def advantages(
    rewards: Array,
    V: Array,
    next_V: Array,
    terminated: Array,
    truncated: Array,
    gamma: float,
    lam: float,
    no_future: str = "terminated",
    cut: str = "either",
    late: int = 0,
    at_edge: int = 1,
    decay: str = "both",
    result: str = "advantage",
) -> Array:
    steps = len(rewards)
    rows = np.minimum(np.arange(steps) + late, steps - 1)
    fell, timed_out = terminated[rows], truncated[rows]
    flags = {"terminated": fell, "truncated": timed_out, "either": fell | timed_out, "never": 0 * fell}
    futures = next_V * (1 - flags[no_future])
    futures[-1] *= at_edge
    factors = {"both": gamma * lam, "gamma": gamma, "lam": lam, "none": 0}[decay] * (1 - flags[cut])
    sums = rewards + gamma * futures - V
    for t in range(steps - 2, -1, -1):
        sums[t] += factors[t] * sums[t + 1]
    results = {
        "advantage": sums,
        "negative": -sums,
        "target": sums + V,
        "standardised": (sums - sums.mean()) / sums.std(ddof=1),
        "standardised by numpy": (sums - sums.mean()) / sums.std(),
    }
    return without_resets(results[result], terminated, truncated)


@model_answer
def loss_of(
    log_probs: Any,
    old_log_probs: Any,
    A: Any,
    values: Any,
    targets: Any,
    entropies: Any,
    clip: float,
    beta: float,
    sign: int = 1,
    bound: str = "min",
    centre: int = 1,
    ratio: str = "exp",
    standardise: bool = False,
    error: str = "pairs",
    weight: float = 0.5,
    bonus: int = 1,
    total: str = "mean",
    frozen: str = "",
) -> Any:
    log_probs, values, entropies = (
        tensor.detach() + 0 * tensor if frozen == name else tensor
        for name, tensor in {"actor": log_probs, "critic": values, "entropy": entropies}.items()
    )
    if standardise:
        A = (A - A.mean()) / (A.std() + 1e-8)
    change = log_probs - old_log_probs
    rho = {"exp": change.exp(), "inverse": (-change).exp(), "logs": log_probs / old_log_probs}[ratio]
    limits = centre - clip, centre + clip
    free, held = rho * A, rho.clamp(*limits) * A
    gain = {
        "min": free.minimum(held),
        "max": free.maximum(held),
        "free": free,
        "held": held,
        "product": free.minimum(free.clamp(*limits)),
        "means": free.mean().minimum(held.mean()),
        "ratios": rho.minimum(rho.clamp(*limits)) * A,
    }[bound]
    squares = ((values if error == "broadcast" else values[:, 0]) - targets) ** 2
    gain, squares, entropy = (getattr(term, total)() for term in (gain, squares, entropies))
    return -sign * gain + weight * squares - bonus * beta * entropy


def called_by(caller: Callable, **case: Any) -> Any:
    """The model loss, called as a student's is. A slip's options follow the case's eight arguments."""
    arguments = [case.pop(name) for name in list(case)[:8]]
    return caller(partial(loss_of, **case), *arguments)


def rollout(*copies: str, gamma: float = 0.9, lam: float = 0.5) -> dict[str, Any]:
    """From a row of the lecture's grid for each copy: F is a fall, C the clock, B both, and o a reset step.

    As in the lecture's loop, each step starts where the last one ended, and a reset step pays nothing.
    """
    grid = np.array([list(copy) for copy in copies]).T
    steps, envs = grid.shape
    rng = np.random.default_rng([steps, envs])
    values = rng.uniform(-2, 5, (steps + 1, envs)).round(1)
    return {
        "rewards": np.where(grid == "o", 0, rng.uniform(-2, 5, grid.shape).round(1)),
        "V": values[:-1],
        "next_V": values[1:],
        "terminated": np.isin(grid, ["F", "B"]),
        "truncated": np.isin(grid, ["C", "B"]),
        "gamma": gamma,
        "lam": lam,
    }


def minibatch(size: int, clip: float, beta: float) -> dict[str, Any]:
    """Ratios lie inside the clip and on both sides of it, for both signs of the advantage."""
    rng = np.random.default_rng(size)
    old, sizes, values, targets, entropies = rng.uniform(0.5, 2, (5, size)).round(1)
    return {
        "log_probs": np.resize([0.45, -0.5, 0.05], size) - old,
        "old_log_probs": -old,
        "A": np.resize([1, -1], size) * sizes,
        "values": values[:, None],
        "targets": targets,
        "entropies": entropies,
        "clip": clip,
        "beta": beta,
    }


def one_term(term: str, **changes: Any) -> dict[str, Any]:
    """Two steps whose loss is zero, but for the one term that the changes bring in."""
    case = {
        "log_probs": [-1.0, -1.0],
        "old_log_probs": [-1.0, -1.0],
        "A": [0.0, 0.0],
        "values": [[0.0], [0.0]],
        "targets": [0.0, 0.0],
        "entropies": [0.0, 0.0],
        "clip": 0.2,
        "beta": 0.0,
    } | changes
    arrays = {name: np.array(value) for name, value in case.items() if isinstance(value, list)}
    return case | arrays | {"hint": f"Only {term} should count in this case, so look there first."}


ROLLOUTS = [
    rollout(".."),
    rollout(".Fo"),
    rollout(".Co"),
    rollout(".Bo"),
    rollout(".", "F", "C", gamma=0.99, lam=0.95),
    rollout(".Fo..Co.", "Co.Bo..F", "Fo.....C", "........", gamma=0.8, lam=0.7),
    rollout("..Co..", gamma=1.0, lam=1.0),
    rollout("..Fo..", lam=0.0),
]
HIDDEN_ROLLOUTS = [rollout("...Fo...B", "Bo..Co...", ".CoFo.Fo.", gamma=0.95, lam=0.6)]
BATCHES = [
    one_term("the clipped objective", A=[2.0, -1.0]),  # every ratio is 1, as in an update's first minibatch
    one_term("the clipped objective", A=[2.0, -1.0], log_probs=[-0.5, -0.6]),
    one_term("the clipped objective", A=[3.0, -1.0], log_probs=[-1.5, -1.4]),
    one_term("the clipped objective", A=[0.5, -0.2], log_probs=[-0.9, -1.1]),
    one_term("the clipped objective", A=[0.5, -0.2], log_probs=[1.0, 1.1]),  # Pendulum's ratios pass 5
    one_term("the clipped objective", A=[2.0, -0.1], log_probs=[-3.1, -3.0]),
    one_term("the critic's squared error", values=[[1.0], [2.0]], targets=[4.0, -0.5]),
    one_term("the entropy bonus", beta=0.1, entropies=[0.6, 0.4]),
    one_term("the entropy bonus", beta=0.1, entropies=[-0.6, 0.2]),  # a narrow Gaussian's is negative
    minibatch(6, 0.2, 0.1),
    minibatch(7, 0.3, 0.5),
]
HIDDEN_BATCHES = [minibatch(11, 0.1, 0.3)]

STANDARDISED = "advantages standardised", "`learn` does that to each minibatch. Leave them as they are."
ADVANTAGE_SLIPS = [
    Slip(
        "truncation as termination",
        "After a truncation the next state still has its value.",
        no_future="either",
    ),
    Slip("bootstraps through a termination", "After a termination there is no future.", no_future="never"),
    Slip(
        "runs on past a truncation",
        "The next step belongs to another episode, however this one ended.",
        cut="terminated",
    ),
    Slip(
        "runs on past a termination",
        "The next step belongs to another episode, however this one ended.",
        cut="truncated",
    ),
    Slip(
        "runs on into the next episode",
        "The sum of TD errors has to stop where its episode does.",
        cut="never",
    ),
    Slip(
        "flags read one step late", "The flags in row t say whether step t itself ended an episode.", late=1
    ),
    Slip(
        "no bootstrap at the rollout's end",
        "The episode goes on in the next rollout, so the last step's `next_V` still counts.",
        at_edge=0,
    ),
    Slip("λ left out", "Each later TD error is shrunk by both γ and λ.", decay="gamma"),
    Slip("γ left out of the sum", "Each later TD error is shrunk by both γ and λ.", decay="lam"),
    Slip("only the TD error", "Add the later ones of the same episode.", decay="none"),
    Slip("sign flipped", "An advantage is what happened minus what was expected.", result="negative"),
    Slip("targets for advantages", "The loop adds the values itself.", result="target"),
    Slip(*STANDARDISED, result="standardised"),
    Slip(*STANDARDISED, result="standardised by numpy"),
]
LOSS_SLIPS = [
    Slip("sign flipped", "The optimizer descends, and the objective is to be climbed.", sign=-1),
    Slip("max for min", "PPO takes the more pessimistic of the two objectives.", bound="max"),
    Slip("not clipped", "Nothing stops the ratio.", bound="free"),
    Slip("always clipped", "A ratio that moved the wrong way has to keep its gradient.", bound="held"),
    Slip("product clipped", "Clip the ratio alone, and then multiply by the advantage.", bound="product"),
    Slip("mean before min", "Take the smaller objective for each step, and then average.", bound="means"),
    Slip(
        "min before the advantage",
        "A negative advantage reverses which is smaller, so multiply by it first.",
        bound="ratios",
    ),
    Slip(
        "clipped around 0",
        "In the clipped objective, an unchanged policy has a ratio of 1. Clip to within `clip` of that.",
        centre=0,
    ),
    Slip(*STANDARDISED, standardise=True),
    Slip("ratio upside down", "The new policy goes on top.", ratio="inverse"),
    Slip(
        "ratio of logarithms",
        "A ratio of probabilities is the exponential of a difference of logarithms.",
        ratio="logs",
    ),
    Slip(
        "(N, 1) against (N,)",
        "Those shapes broadcast to (N, N): every value is compared with every target.",
        error="broadcast",
    ),
    *(
        Slip("value loss weighted wrongly", "The mean squared error counts half.", weight=w)
        for w in [0, 0.25, 1]
    ),
    Slip("entropy penalised", "Entropy is a bonus, so it lowers the loss.", bonus=-1),
    Slip("entropy left out", "The loss has three terms.", bonus=0),
    Slip("sum for mean", "Each term is an average over the minibatch.", total="sum"),
]
GRADIENT_SLIPS = [
    Slip(f"no gradient reaches the {part}", "A `detach` or `no_grad` is in its way.", frozen=part)
    for part in ["actor", "critic", "entropy"]
]

ADVANTAGES = Cases(
    "estimate_advantages",
    ROLLOUTS,
    advantages,
    ADVANTAGE_SLIPS,
    HIDDEN_ROLLOUTS,
    name="advantages",
    caller=with_live_values,
    errors=TORCH_ERRORS,
)
LOSS = Cases(
    "ppo_loss",
    BATCHES,
    partial(called_by, on_tensors),
    LOSS_SLIPS,
    HIDDEN_BATCHES,
    name="loss",
    caller=on_tensors,
    errors=TORCH_ERRORS,
)
GRADIENT = Cases(
    "ppo_loss",
    BATCHES,
    partial(called_by, gradient_of),
    GRADIENT_SLIPS + LOSS_SLIPS,
    HIDDEN_BATCHES,
    name="gradient",
    caller=gradient_of,
    errors=TORCH_ERRORS,
    diagnosis=after_the_loss,
)
EXERCISE = Exercise(
    "ppo", lecture=8, functions=["estimate_advantages", "ppo_loss"], checks=[ADVANTAGES, LOSS, GRADIENT]
)
