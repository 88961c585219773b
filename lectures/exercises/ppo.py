"""Lecture 08: GAE across the ends of episodes, and PPO's loss with its gradient."""

from typing import Any

import numpy as np

from classroom.marking import Cases, Exercise, Slip, model_answer

from ..callers import gradient_of, on_tensors, with_live_values

Array = np.ndarray


@model_answer
def advantages(
    rewards: Array,
    values: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    gamma: float,
    lam: float,
    no_future: str = "terminated",
    cut: str = "either",
    decay: str = "both",
    result: str = "advantage",
) -> Array:
    flags = {
        "terminated": terminated,
        "truncated": truncated,
        "either": terminated | truncated,
        "never": 0 * truncated,
    }
    errors = rewards + gamma * next_values * (1 - flags[no_future]) - values
    factors = {"both": gamma * lam, "gamma": gamma, "lam": lam, "none": 0}[decay] * (1 - flags[cut])
    sums = errors.copy()
    for t in range(len(sums) - 2, -1, -1):
        sums[t] += factors[t] * sums[t + 1]
    return {"advantage": sums, "negative": -sums, "target": sums + values}[result]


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
    ratio: str = "exp",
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
    change = log_probs - old_log_probs
    rho = {"exp": change.exp(), "inverse": (-change).exp(), "logs": log_probs / old_log_probs}[ratio]
    free, held = rho * A, rho.clamp(1 - clip, 1 + clip) * A
    gain = {"min": free.minimum(held), "max": free.maximum(held), "free": free, "held": held}[bound]
    squares = ((values if error == "broadcast" else values[:, 0]) - targets) ** 2
    gain, squares, entropy = (getattr(term, total)() for term in (gain, squares, entropies))
    return -sign * gain + weight * squares - bonus * beta * entropy


def loss(**case: Any) -> Any:
    arguments = [case.pop(name) for name in list(case)[:8]]
    return on_tensors(lambda *tensors: loss_of(*tensors, **case), *arguments)


def gradient(**case: Any) -> Any:
    arguments = [case.pop(name) for name in list(case)[:8]]
    return gradient_of(lambda *tensors: loss_of(*tensors, **case), *arguments)


def rollout(steps: int, envs: int, gamma: float, lam: float) -> dict[str, Any]:
    """Episodes end in each way, and the rollout's last step is in mid-episode for some."""
    rng = np.random.default_rng([steps, envs])
    rewards, values, next_values = rng.uniform(-2, 5, (3, steps, envs)).round(1)
    endings = np.arange(steps * envs).reshape(envs, steps).T % 7
    flags = {"terminated": np.isin(endings, [1, 5]), "truncated": np.isin(endings, [3, 5])}
    return {
        "rewards": rewards,
        "values": values,
        "next_values": next_values,
        **flags,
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
    Slip("λ left out", "Each later TD error is shrunk by both γ and λ.", decay="gamma"),
    Slip("γ left out of the sum", "Each later TD error is shrunk by both γ and λ.", decay="lam"),
    Slip("only the TD error", "Add the later ones of the same episode.", decay="none"),
    Slip("sign flipped", "An advantage is what happened minus what was expected.", result="negative"),
    Slip("targets for advantages", "The loop adds the values itself.", result="target"),
]
LOSS_SLIPS = [
    Slip("sign flipped", "The optimizer descends, and the objective is to be climbed.", sign=-1),
    Slip("max for min", "PPO takes the more pessimistic of the two objectives.", bound="max"),
    Slip("not clipped", "Nothing stops the ratio.", bound="free"),
    Slip("always clipped", "A ratio that moved the wrong way has to keep its gradient.", bound="held"),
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
BATCHES, HIDDEN_BATCHES = [minibatch(6, 0.2, 0.1), minibatch(7, 0.3, 0.5)], [minibatch(11, 0.1, 0.3)]

EXERCISE = Exercise(
    "ppo",
    lecture=8,
    functions=["estimate_advantages", "ppo_loss"],
    checks=[
        Cases(
            "estimate_advantages",
            [rollout(5, 1, 0.9, 0.5), rollout(5, 3, 0.8, 0.7), rollout(1, 2, 0.9, 0.9)],
            advantages,
            ADVANTAGE_SLIPS,
            hidden=[rollout(9, 4, 0.95, 0.6)],
            name="advantages",
            caller=with_live_values,
        ),
        Cases("ppo_loss", BATCHES, loss, LOSS_SLIPS, HIDDEN_BATCHES, name="loss", caller=on_tensors),
        Cases(
            "ppo_loss",
            BATCHES,
            gradient,
            GRADIENT_SLIPS + LOSS_SLIPS,
            HIDDEN_BATCHES,
            name="gradient",
            caller=gradient_of,
        ),
    ],
)
