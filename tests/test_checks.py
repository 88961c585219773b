"""The short exercises: the model answers are right, and the checks name what is wrong."""

import functools

import numpy as np
import pytest
import torch
from scipy.optimize import minimize_scalar

from classroom.marking.answer_key import students_file
from lectures import checks

from .notebooks import definitions, tagged

EXERCISES = {
    "03": "best_baseline",
    "05": "n_step_target",
    "06": "clipped_share",
    "07": "gaussian_log_prob",
    "08": "ppo",
    "09": "pass_at_k",
}


def test_the_best_baseline_minimises_the_second_moment():
    generator = torch.Generator().manual_seed(0)
    returns, scores = (
        torch.rand(shape, generator=generator, dtype=torch.float64) for shape in [(30,), (30, 4)]
    )
    best = minimize_scalar(lambda b: float((((returns - b)[:, None] * scores) ** 2).sum())).x
    assert definitions("03")["best_baseline"](returns, scores) == pytest.approx(best)


EDITS = [
    ("03", "", "", []),
    ("03", "(scores**2).sum(1)", "torch.ones_like(returns)", ["plain mean"]),
    ("03", "(scores**2).sum(1)", "scores.norm(dim=1)", ["length for squared length"]),
    ("03", "(scores**2).sum(1)", "scores.sum(1) ** 2", ["summed before squaring"]),
    ("03", ".sum() / squared_lengths.sum()", ".mean()", ["weights not normalised"]),
    ("03", "returns).sum()", "returns)", ["wrong shape"]),
    ("03", "(scores**2).sum(1)", "(scores**2).sum(0)", ["raised RuntimeError"]),
    ("05", "", "", []),
    ("05", "terminated and used == len(rewards)", "False", ["bootstraps through a termination"]),
    ("05", "terminated and used", "used", ["stops at a truncation"]),
    ("05", " and used == len(rewards)", "", ["termination applied too soon"]),
    ("05", "min(n,", "min(n + 1,", ["one reward too many"]),
    ("05", "reversed(rewards[:used])", "rewards[:used]", ["wrong value"]),
    ("05", "return target", "pass", ["not written yet"]),
    ("07", "", "", []),
    ("07", "log_sigma.exp()", "np.exp(log_sigma)", []),
    ("07", "log_sigma.exp()", "log_sigma.exp().sqrt()", ["σ for σ²"]),
    ("07", "**2) / 2", "**2)", ["half missing"]),
    ("07", " - log_sigma", "", ["width left out"]),
    ("07", " - np.log(2 * np.pi) / 2", "", ["constant left out"]),
    ("07", ".sum(-1)", ".mean(-1)", ["mean over the actions"]),
    ("07", ".sum(-1)", "", ["not summed"]),
    ("08", "", "", []),
    ("08", "values[:, 0]", "values.squeeze_(-1)", []),
    ("08", "torch.stack(backwards[::-1])", "np.array(backwards)[::-1]", ["not one tensor"]),
    ("08", "values[:, 0]", "values.squeeze()", []),
    (
        "08",
        "((values[:, 0] - targets) ** 2).mean()",
        "torch.nn.functional.mse_loss(values, targets[:, None])",
        [],
    ),
    ("08", "torch.stack(backwards[::-1])", "np.array(backwards[::-1], dtype=np.float32)", []),
    ("08", "* ~terminated", "* (1 - terminated.float())", []),
    ("08", ".detach()", "", ["missing detach"]),
    ("08", "* ~terminated", "* ~(terminated | truncated)", ["truncation as termination"]),
    ("08", " * ~terminated", "", ["bootstraps through a termination"]),
    ("08", " | truncated[t]", "", ["runs on past a truncation"]),
    ("08", "terminated[t] | ", "", ["runs on past a termination"]),
    ("08", " * ~(terminated[t] | truncated[t])", "", ["runs on into the next episode"]),
    ("08", "gamma * lam", "gamma", ["λ left out"]),
    ("08", "gamma * lam", "lam", ["γ left out of the sum"]),
    ("08", "gamma * lam", "0", ["only the TD error"]),
    ("08", "return torch.stack", "return -torch.stack", ["sign flipped"]),
    ("08", "return torch.stack", "return V.detach() + torch.stack", ["targets for advantages"]),
    ("08", "return -gain", "return gain", ["sign flipped"]),
    ("08", "torch.minimum", "torch.maximum", ["max for min"]),
    ("08", ".clamp(1 - clip, 1 + clip)", "", ["not clipped"]),
    ("08", "(rho * A,", "(rho.clamp(1 - clip, 1 + clip) * A,", ["always clipped"]),
    ("08", "(log_probs - old_log_probs)", "(old_log_probs - log_probs)", ["ratio upside down"]),
    ("08", "(log_probs - old_log_probs).exp()", "log_probs / old_log_probs", ["ratio of logarithms"]),
    ("08", "values[:, 0]", "values", ["(N, 1) against (N,)"]),
    ("08", "0.5 * squared", "squared", ["value loss weighted wrongly"]),
    ("08", "- beta", "+ beta", ["entropy penalised"]),
    ("08", " - beta * entropies.mean()", "", ["entropy left out", "no gradient reaches the entropy"]),
    ("08", ".mean()", ".sum()", ["sum for mean"]),
    ("08", ".exp()", ".exp().detach()", ["no gradient reaches the actor"]),
    ("08", "values[:, 0]", "values[:, 0].detach()", ["no gradient reaches the critic"]),
    ("08", "entropies.mean()", "entropies.mean().item()", ["no gradient reaches the entropy"]),
    ("09", "", "", []),
    ("09", "max(n - right - i, 0) / (n - i)", "(n - right) / n", ["drawn with replacement"]),
    ("09", "1 - np.prod", "np.prod", ["the chance of failing"]),
    (
        "09",
        "1 - np.prod(chances_of_wrong)",
        "np.prod([(right - i) / (n - i) for i in range(k)])",
        ["all k right"],
    ),
    ("09", "range(k)", "range(1)", ["k ignored"]),
    ("06", "", "", []),
    ("06", "A > 0", "A < 0", ["sides swapped"]),
    ("06", "A > 0", "ratio > 1", ["sign of the advantage ignored"]),
    ("06", "mask.sum(1)", "mask.shape[1]", ["padding counted"]),
    ("06", "sum(1) / mask.sum(1)", "sum() / mask.sum()", ["runs mixed"]),
    ("03", "(scores**2).sum(1)", "np.sum(scores**2, axis=1)", []),
    ("03", "(scores**2).sum(1)", "np.sum(scores, axis=1) ** 2", ["summed before squaring"]),
    ("03", "(scores**2).sum(1)", "(scores.requires_grad_() ** 2).sum(1)", []),
    ("05", "reward + gamma * target", "torch.tensor(reward) + gamma * target", []),
    (
        "05",
        "return target",
        "return target + sum((1 - gamma**t) * r for t, r in enumerate(rewards[:used]))",
        ["rewards not discounted"],
    ),
    ("05", "next_values[used - 1]", "next_values[used - 1] / gamma**used", ["value not discounted"]),
    ("05", "next_values[used - 1]", "next_values[used - 1] / gamma", ["value discounted too little"]),
    (
        "05",
        "next_values[used - 1]",
        "next_values[used - 1] * gamma ** (n - used)",
        ["value discounted too much"],
    ),
    ("06", "torch.where(", "np.where(", []),
    ("06", "ratio < 1 - clip", "False", ["only one side"]),
    ("06", "torch.where(", "~torch.where(", ["counts the other steps"]),
    ("06", " / mask.sum(1)", "", ["count for share"]),
]


def test_every_known_slip_is_tried():
    parts = [check for name in EXERCISES.values() for check in getattr(checks, f"check_{name}").checks]
    known = {slip.mistake.name for check in parts for slip in check.slips}
    assert known <= {name for *_, names in EDITS for name in names}


@pytest.mark.parametrize("students", [False, True])
@pytest.mark.parametrize(("number", "old", "new", "names"), EDITS)
def test_verdicts(number, old, new, names, students):
    source = "\n".join(cell.source for cell in tagged(number, "exercise"))
    assert old in source
    namespace = {"torch": torch, "np": np, "EXERCISE": exercise_for(EXERCISES[number], students)}
    exec(source.replace(old, new), namespace)
    exercise = namespace["EXERCISE"]
    assert exercise(*map(namespace.get, exercise.functions)).mistake_names == names


@functools.cache
def exercise_for(name, students):
    namespace = {"EXERCISE": getattr(checks, f"check_{name}")}
    if students:
        exec(students_file(namespace["EXERCISE"]), namespace)
    return namespace["EXERCISE"]
