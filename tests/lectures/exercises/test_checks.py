"""The short exercises: the model answers are right, and the checks name what is wrong."""

import functools
import inspect

import numpy as np
import pytest
import torch
from scipy.optimize import minimize_scalar

from classroom.marking import Cases, Exercise
from classroom.marking.cases import arguments_of
from lectures import checks
from lectures.cli.students_zip import students_file
from tests.helpers.notebooks import definitions, tagged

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


OBJECTIVES = "rho * A, rho.clamp(1 - clip, 1 + clip) * A)"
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
    ("08", " - beta * entropies.mean()", "", ["entropy left out"]),
    ("08", ".mean()", ".sum()", ["sum for mean"]),
    ("08", ".exp()", ".exp().detach()", ["no gradient reaches the actor"]),
    ("08", "values[:, 0]", "values[:, 0].detach()", ["no gradient reaches the critic"]),
    ("08", "entropies.mean()", "entropies.mean().item()", ["no gradient reaches the entropy"]),
    ("08", "entropies.mean()", "entropies", ["a term is not averaged"]),
    ("08", OBJECTIVES, f"{OBJECTIVES}.maximum(5 * A.clamp(max=0))", ["wrong value"]),  # a second clip
    ("08", ".exp()", ".exp().clamp(min=0.2)", ["wrong value"]),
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
    ("06", " & mask", "", ["padding not masked"]),
    ("07", "np.log(2 * np.pi)", "torch.log(2 * np.pi)", ["torch function on a plain number"]),
    ("08", "rho.clamp(1 - clip, 1 + clip) * A", "(rho * A).clamp(1 - clip, 1 + clip)", ["product clipped"]),
    ("08", "1 - clip, 1 + clip", "-clip, clip", ["clipped around 0"]),
    ("08", OBJECTIVES, "(rho * A).mean(), (rho.clamp(1 - clip, 1 + clip) * A).mean())", ["mean before min"]),
    ("08", OBJECTIVES, "rho, rho.clamp(1 - clip, 1 + clip)).mul(A)", ["min before the advantage"]),
    ("08", "rho = ", "A = (A - A.mean()) / (A.std() + 1e-8); rho = ", ["advantages standardised"]),
    (
        "08",
        "return torch.stack(backwards[::-1])",
        "A = torch.stack(backwards[::-1]); return (A - A.mean()) / (A.std() + 1e-8)",
        ["advantages standardised"],
    ),
    (
        "08",
        "surprises = ",
        "terminated, truncated = (torch.cat([f[1:], f[-1:]]) for f in (terminated, truncated)); surprises = ",
        ["flags read one step late"],
    ),
    (
        "08",
        "surprises = ",
        "next_V = torch.cat([next_V[:-1], 0 * next_V[-1:]]); surprises = ",
        ["no bootstrap at the rollout's end"],
    ),
    ("09", "return 1 - ", "return 1 if n - right <= k else 1 - ", ["certain too soon"]),
    ("09", "return 1 - ", "return 1 if n - right < k else 1 - ", []),
    ("03", "return (", "return 1.0001 * (", ["slightly off"]),
    ("05", "return target", "return 1.0001 * target", ["slightly off"]),
    ("06", "/ mask.sum(1)", "/ (mask.sum(1) + 1e-3)", ["slightly off"]),
    ("07", "np.pi", "3.14", ["slightly off"]),
    ("08", "0.5 * squared", "0.5001 * squared", ["slightly off"]),
    ("09", "1 - np.prod", "1.0001 - 1.0001 * np.prod", ["slightly off"]),
]


def test_every_known_slip_is_tried():
    parts = [check for name in EXERCISES.values() for check in getattr(checks, f"check_{name}").checks]
    known = {slip.mistake.name for check in parts for slip in check.slips}
    assert known <= {name for *_, names in EDITS for name in names}


@pytest.mark.parametrize("students", [False, True])
@pytest.mark.parametrize(("number", "old", "new", "names"), EDITS)
def test_each_slip_is_named_and_costs_one_point(number, old, new, names, students):
    report = marked(number, old, new, students=students)
    assert report.mistake_names == names
    assert report.out_of - report.score == len(names)


def answers(number, *changes):
    source = "\n".join(cell.source for cell in tagged(number, "exercise"))
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    namespace = {"torch": torch, "np": np}
    exec(source, namespace)
    return namespace


def marked(number, *changes, students=False):
    exercise = exercise_for(EXERCISES[number], students)
    return exercise(*map(answers(number, *changes).get, exercise.functions))


@pytest.mark.parametrize("number", EXERCISES)
def test_cases_use_the_notebooks_names(number):
    namespace = answers(number)
    for check in exercise_for(EXERCISES[number], False).for_lecturer().checks:
        parameters = list(inspect.signature(namespace[check.function]).parameters)
        assert all(list(arguments_of(case)) == parameters for case in check.cases)


@pytest.mark.parametrize(
    ("old", "new", "term"),
    [
        ("1 - clip, 1 + clip", "0, 1 + clip", "the clipped objective"),
        (" ** 2)", ".abs())", "the critic's squared error"),
        ("] - targets", "] + targets", "the critic's squared error"),
        ("entropies.mean()", "entropies.max()", "the entropy bonus"),
        ("beta * ", "", "the entropy bonus"),
    ],
)
def test_an_unknown_slip_in_the_loss_shows_its_term_and_a_small_case(old, new, term):
    report = marked("08", old, new, students=True)
    assert report.score == 2 and f"Only {term} should count" in report.feedback
    assert len(report.checks[1].feedback) < 300


def test_an_unknown_slip_in_the_advantages_shows_two_steps():
    feedback = marked("08", "gamma * lam", "gamma * lam**2").feedback
    assert "terminated=[[False], [False]]," in feedback and "next_V=" in feedback and len(feedback) < 300


RETURN = "return -gain + 0.5 * squared_error - beta * entropies.mean()"


@pytest.mark.parametrize(
    ("changes", "score"),
    [
        (("0.5 * squared", "squared"), 2),
        (("return torch.stack(backwards[::-1])", "return rewards"), 2),
        ((RETURN, "return gain - 0.5 * squared_error + beta * entropies.mean()"), 2),
        ((".mean()", ""), 2),
        (("0.5 * squared", "squared", ".exp()", ".exp().detach()"), 1),
        ((RETURN, "return log_probs.mean() + values.mean() + entropies.mean()"), 1),
        ((RETURN, "return 0 * log_probs.mean()"), 1),
        ((RETURN, "raise NotImplementedError"), 1),
    ],
)
def test_the_loss_and_its_gradient_fall_together_only_to_more_than_one_slip(changes, score):
    assert marked("08", *changes).score == score


@torch.no_grad()
def as_the_libraries_do(rewards, V, next_V, terminated, truncated, gamma, lam):
    """One `done` flag, and the next row's value. A truncation's bootstrap is added to its reward."""
    rewards = rewards + gamma * next_V * (truncated & ~terminated)
    going_on = 1 - (terminated | truncated).float()
    advantages, carried = torch.zeros(rewards.shape), 0
    for t in reversed(range(len(rewards))):
        following = next_V[-1] if t == len(rewards) - 1 else V[t + 1]
        error = rewards[t] + gamma * following * going_on[t] - V[t]
        advantages[t] = carried = error + gamma * lam * going_on[t] * carried
    return advantages


@torch.no_grad()
def as_a_float32_matrix(rewards, V, next_V, terminated, truncated, gamma, lam):
    errors, ends = rewards + gamma * next_V * ~terminated - V, (terminated | truncated).long()
    episodes, steps = (ends.cumsum(0) - ends).T, torch.arange(len(rewards))
    weights = ((gamma * lam) ** (steps - steps[:, None]).clamp(min=0)).triu()
    return ((weights * (episodes[:, None] == episodes[..., None])) @ errors.T[..., None])[..., 0].T


def with_junk_on_reset_steps(rewards, V, next_V, terminated, truncated, gamma, lam):
    advantages = as_the_libraries_do(rewards, V, next_V, terminated, truncated, gamma, lam)
    advantages[1:][(terminated | truncated)[:-1]] = torch.nan
    return advantages


@pytest.mark.parametrize("estimate", [as_the_libraries_do, as_a_float32_matrix, with_junk_on_reset_steps])
def test_other_right_forms_of_gae_pass(estimate):
    report = checks.check_ppo.for_lecturer()(estimate, answers("08")["ppo_loss"])
    assert report.passed, report


@functools.cache
def exercise_for(name, students):
    namespace = {"EXERCISE": getattr(checks, f"check_{name}")}
    if students:
        exec(students_file(namespace["EXERCISE"]), namespace)
    return namespace["EXERCISE"]


def test_students_get_cases_of_any_kind():
    case = {"count": np.int64(2), "table": {1: 5, 2: 7}}
    check = Cases("look_up", [case], lambda count, table: table[count])
    exec(students_file(Exercise("look_up", 1, ["look_up"], [check])), theirs := {})
    assert theirs["EXERCISE"](lambda count, table: table[count]) and not theirs["EXERCISE"](lambda *_: 5)
