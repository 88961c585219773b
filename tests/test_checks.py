"""The short exercises: the model answers are right, and the checks name what is wrong."""

import numpy as np
import pytest
import torch
from scipy.optimize import minimize_scalar

from classroom.marking.answer_key import students_file
from lectures import checks

from .notebooks import definitions, tagged

EXERCISES = {"03": "best_baseline", "05": "n_step_target", "06": "clipped_share", "07": "gaussian_log_prob"}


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
    known = {
        slip.mistake.name
        for name in EXERCISES.values()
        for slip in getattr(checks, f"check_{name}").checks[0].slips
    }
    assert known <= {name for *_, names in EDITS for name in names}


@pytest.mark.parametrize("students", [False, True])
@pytest.mark.parametrize(("number", "old", "new", "names"), EDITS)
def test_verdicts(number, old, new, names, students):
    name, (cell,) = EXERCISES[number], tagged(number, "exercise")
    assert old in cell.source
    namespace = {"torch": torch, "np": np}
    exec(cell.source.replace(old, new), namespace)
    namespace["EXERCISE"] = getattr(checks, f"check_{name}")
    if students:
        exec(students_file(namespace["EXERCISE"]), namespace)
    report = namespace["EXERCISE"](namespace[name])
    assert [mistake.name for mistake in report.checks[0].mistakes] == names
