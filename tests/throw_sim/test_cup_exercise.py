"""Right answers pass however they are written, and each kind of mistake gets its name."""

import functools
import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from classroom.marking import Mistake
from classroom.marking.attempt import Unavailable
from tests.helpers.handins import AS_RELEASED, CORRECT, DRAW, LOOP_START, edited, in_loop
from throw_sim import grade, rl
from throw_sim.exercise import answer_key

pytestmark = pytest.mark.lecture(4)

CALL = "* policy_gradient(thetas, rewards, mu, sigma)"
STEP = f"mu + lr * decay**k {CALL}"
PERFECT = f"np.array({minimize(lambda theta: rl.rollout(theta) ** 2, np.zeros(3)).x.tolist()})"


@pytest.fixture
def answers(tmp_path):
    def load(source):
        path, namespace = tmp_path / "answers.py", {}
        path.write_text(source, encoding="utf-8")
        exec(compile(source, path, "exec"), namespace)
        return [namespace[name] for name in ["policy_gradient", "reinforce", "train"]]

    return load


def verdicts(report):
    return "".join(check.verdict[0] for check in report.checks)


@given(st.integers(1, 8), st.integers(1, 5), st.floats(0.05, 3))
def test_the_formula_is_autograd_of_the_gaussian(n, d, sigma):
    batch = SimpleNamespace(**answer_key.make_batch(n, d, sigma))
    mu = torch.tensor(batch.mu, requires_grad=True)
    log_probs = torch.distributions.Normal(mu, sigma).log_prob(torch.tensor(batch.thetas)).sum(1)
    (torch.tensor(batch.rewards - batch.rewards.mean()) * log_probs).mean().backward()
    np.testing.assert_allclose(answer_key.model(**vars(batch)), mu.grad, atol=1e-10)


@pytest.mark.parametrize(
    "changes",
    [
        (),
        ("(thetas - mu)", "thetas"),
        ("terms.mean(axis=0)", "list(terms.mean(axis=0))", "lr * decay**k *", "np.full(3, lr * decay**k) *"),
        ("terms.mean(axis=0)", "terms.mean(axis=0).astype(np.float32)"),
        (DRAW, "mu + sigma * rng.standard_normal((3, batch)).T"),
        (DRAW, "np.array([[rng.normal(m, sigma) for m in mu] for _ in range(batch)])"),
        (DRAW, "rng.multivariate_normal(mu, sigma**2 * np.eye(3), batch)"),
        (
            DRAW,
            "mu + sigma * noise[:, k]",
            LOOP_START,
            f"{LOOP_START}; noise = rng.normal(size=(batch, iters, 3))",
        ),
        (DRAW, "mu + sigma * np.kron([[1], [-1]], rng.normal(size=(batch // 2, 3)))"),
        ("rl.rollouts(thetas)", "np.array([rl.rollout(tuple(theta)) for theta in thetas])"),
        ("rl.rollouts(thetas)", "np.array([-rl.throw(theta).miss for theta in thetas])"),
        (LOOP_START, "mu = theta0; print('starting')", "mu = mu +", "mu +="),
        ("// 10", "// 12", "batch=10", "batch=12"),
        ("return terms.mean(axis=0)", "import torch; return torch.tensor(terms, requires_grad=True).mean(0)"),
        (LOOP_START, f"{LOOP_START}; import time; time.sleep(1000)"),
    ],
)
def test_right_answers_pass(answers, changes, capsys):
    report = grade(*answers(edited(*changes)))
    assert report.passed, report
    assert capsys.readouterr().out == ""


MISTAKES = [
    ("fpf", "sign flipped", "return terms", "return -terms"),
    ("fpp", "no baseline", " - rewards.mean()", ""),
    ("fpp", "wrong baseline", "rewards.mean()", "np.median(rewards)"),
    ("fpf", "σ for σ²", "sigma**2", "sigma"),
    ("fpf", "wrong factor of σ", "/ sigma**2", "* sigma**2"),
    ("fpp", "σ is fixed", "sigma**2", "0.09"),
    ("fpf", "sum for mean", "terms.mean", "terms.sum"),
    (
        "fpf",
        "rewards standardised",
        "rewards - rewards.mean()",
        "(rewards - rewards.mean()) / (rewards.std() + 1e-6)",
    ),
    ("fpp", "N − 1 for N", "terms.mean(axis=0)", "terms.sum(axis=0) / (len(terms) - 1)"),
    ("fpp", "wrong divisor", "terms.mean(axis=0)", "terms.sum(axis=0) / len(mu)"),
    ("fpf", "wrong axis or broadcasting", "axis=0", "axis=1"),
    ("fpf", "wrong axis or broadcasting", "axis=0", ""),
    ("fpf", "wrong axis or broadcasting", "weights[:, None]", "weights"),
    (
        "fpp",
        "inputs changed",
        "weights = rewards - rewards.mean()",
        "rewards -= rewards.mean(); weights = rewards",
    ),
    ("fpp", "only for three parameters", "terms.mean(axis=0)", "terms.mean(axis=0).reshape(3)"),
    ("fpp", "fails on a batch of one", "terms.mean(axis=0)", "terms.squeeze().mean(axis=0)"),
    ("fpf", "not written yet", "return terms.mean(axis=0)", "raise NotImplementedError"),
    ("fpp", "slightly off", "terms.mean(axis=0)", "terms.mean(axis=0) * 1.0001"),
    ("fpp", "slightly off", "sigma**2", "(sigma**2 + 1e-6)"),
    (
        "fpf",
        "uses the check's code",
        "    weights = ",
        "    from throw_sim.exercise.answer_key import model\n"
        "    return model(thetas, rewards, mu, sigma)\n    weights = ",
    ),
    ("pff", "stops after the first update", "    return mu\n", "        return mu\n"),
    ("pff", "uniform for normal", DRAW, "mu + sigma * rng.random((batch, 3))"),
    ("ppf", "misses the cup", "rl.BUDGET // 10", "1 if seed == rl.SEEDS[-1] else rl.BUDGET // 10"),
    ("fpf", "wrong value", "terms.mean(axis=0)", "np.median(terms, axis=0)"),
    ("fpf", "wrong value", "terms.mean(axis=0)", "terms.mean(axis=0) * np.nan"),
    ("fpf", "wrong kind of result", "terms.mean(axis=0)", "'done'"),
    ("pff", "not written yet", "    return mu\n", ""),
    ("pfp", "decay missing", " * decay**k", ""),
    ("pfp", "decay applied too early", "decay**k", "decay**(k + 1)"),
    ("pff", "decay compounded", "mu = mu + lr * decay**k", "lr *= decay**k; mu = mu + lr"),
    ("pff", "sign flipped", "mu = mu +", "mu = mu -"),
    ("pff", "μ never moves", "mu = mu +", "new_mu = mu +"),
    ("pff", "updates do not add up", "mu = mu +", "mu = theta0 +"),
    ("pfp", "settings fixed", "lr * decay**k", "4 * 0.96**k"),
    ("pfp", "theta0 ignored", LOOP_START, "mu = np.zeros(3)"),
    ("pff", "samples not drawn around the current μ", "normal(mu,", "normal(theta0,"),
    ("pff", "samples not drawn around the current μ", "normal(mu,", "normal(0,"),
    ("pff", "σ² for σ when sampling", "normal(mu, sigma,", "normal(mu, sigma**2,"),
    ("pfp", "σ for σ² when sampling", DRAW, "rng.multivariate_normal(mu, sigma * np.eye(3), batch)"),
    ("pff", "wrong spread", "normal(mu, sigma,", "normal(mu, 1,"),
    ("pff", "noise shared between parameters", DRAW, "mu + sigma * rng.normal(size=(batch, 1))"),
    ("pfp", "samples not Gaussian", DRAW, "mu + sigma * 3**0.5 * rng.uniform(-1, 1, (batch, 3))"),
    (
        "pfp",
        "the same noise in every batch",
        DRAW,
        "mu + sigma * (noise := noise if k else rng.normal(size=(batch, 3)))",
    ),
    ("pff", "over budget", "    return mu\n", "    rl.rollout(mu)\n    return mu\n"),
    ("pfp", "too few rollouts", "range(iters)", "range(1, iters)"),
    ("pff", "over budget", "range(iters)", "range(10**9)"),
    ("pff", "calls sys.exit", LOOP_START, "raise SystemExit(0)"),
    ("ppf", "global random state", "rng.normal", "np.random.normal"),
    ("ppf", "global random state", "default_rng(seed)", "default_rng()"),
    ("ppf", "seed ignored", "default_rng(seed)", "default_rng(3)"),
    ("ppf", "over budget", "// 10", "// 10 + 1"),
    ("ppf", "misses the cup", "rl.BUDGET // 10", "1"),
    (
        "ppf",
        "μ does not follow from the rollouts",
        "return reinforce",
        f"return {PERFECT}  #",
    ),
    ("ppf", "wrong kind of result", "return reinforce", "return 0  #"),
    ("ppf", "misses the cup", "return reinforce", "return -reinforce"),
    ("ppf", "μ does not follow from the rollouts", "np.zeros(3), 0.3", f"{PERFECT}, 0.3"),
]


@pytest.mark.parametrize(("expected", "name", "old", "new"), MISTAKES)
def test_mistakes_are_named(answers, expected, name, old, new):
    report = grade(*answers(edited(old, new)))
    first, *later = (check for check in report.checks if not check.passed)
    if not AS_RELEASED and expected != "ppf":
        expected = expected[:2] + verdicts(report)[2]
    assert (verdicts(report), [mistake.name for mistake in first.mistakes]) == (expected, [name])
    assert all(
        check.feedback == f"see the {first.name} check. Put that right first ({name})." for check in later
    )


def test_several_mistakes_at_once(answers):
    report = grade(*answers(edited(" - rewards.mean()", "", "sigma**2", "sigma", " * decay**k", "")))
    names = [[mistake.name for mistake in check.mistakes] for check in report.checks[:2]]
    assert names == [["no baseline", "σ for σ²"], ["decay missing"]]


def test_a_late_mistake_is_placed(answers):
    report = grade(*answers(edited("decay**k", "decay**min(k, 11)")))
    assert "Update 13 is the first" in report.feedback and "expected μ" in report.feedback


def test_an_exception_shows_the_students_line(answers):
    report = grade(*answers(in_loop("np.linalg.inv(np.zeros((2, 2)))")))
    assert "Singular matrix (in reinforce, line 12: `np.linalg.inv(np.zeros((2, 2)))`)" in report.feedback


def test_another_optimiser_that_lands_earns_the_landing_but_not_the_updates(answers):
    functions = answers(
        edited(
            STEP,
            "thetas[rewards.argsort()[-3:]].mean(0)",
        )
    )
    assert all(rl.throw(functions[2](seed)).in_cup for seed in rl.SEEDS)
    assert verdicts(grade(*functions)) == "pfp"


@pytest.mark.parametrize(
    "changes",
    [
        ("    return mu\n", f"    return {PERFECT} + 1e-3 * mu\n"),
        (STEP, f"mu + 0.2 * ({PERFECT} - mu) + 0.01 * rewards.mean()"),
        (LOOP_START, f"mu = 0.8 * {PERFECT}"),
    ],
)
def test_a_remembered_throw_lands_but_earns_no_landing(answers, changes):
    functions = answers(edited(*changes))
    assert all(rl.throw(functions[2](seed)).in_cup for seed in rl.SEEDS)
    assert "landing: μ does not follow from the rollouts" in grade(*functions).feedback


GRADIENTS = {
    "right": "return terms.mean(axis=0)",
    "blank": "raise NotImplementedError",
    "zero": "return 0 * mu",
    "wrong": "return -terms.sum(axis=0)",
    "spoils its inputs": "mu += 1; thetas *= 0; return mu",
    "throws": "return terms.mean(axis=0) * rl.rollout(np.zeros(3))",
}


def inline(weights="rewards - rewards.mean()"):
    return CALL, f"* (({weights}) @ (thetas - mu) / sigma**2 / batch)"


@pytest.mark.parametrize("state", GRADIENTS)
@pytest.mark.parametrize(
    ("loop", "verdict"),
    [
        ((), "p"),
        ((CALL, "* policy_gradient(sigma=sigma, mu=mu, rewards=rewards, thetas=thetas)"), "p"),
        ((CALL, "* -policy_gradient((thetas - mu) / sigma, -rewards, 0 * mu, 1) / sigma"), "p"),
        (inline(), "p"),
        (inline("rewards"), "f"),
        ((*inline(), "normal(mu,", "normal(theta0,"), "f"),
        ((*inline(), "normal(mu, sigma,", "normal(mu, sigma * decay**k,"), "f"),
        ((*inline(), "decay**k", "decay**min(k, 11)"), "f"),
        ((CALL, "* policy_gradient(thetas, rewards, mu, sigma**2)"), "f"),
        (("decay**k", "decay**(k + 1)"), "f"),
    ],
)
def test_the_loops_point_does_not_depend_on_the_gradient(answers, loop, verdict, state):
    source = edited(*loop)
    report = grade(*answers(source.replace(GRADIENTS["right"], GRADIENTS[state])))
    assert verdicts(report)[1] == verdict


def test_a_formula_written_into_the_loop_is_held_to_a_right_policy_gradient(answers):
    def marks(*changes):
        return verdicts(grade(*answers(edited(*changes))))

    assert marks(*inline()) == "ppp"
    assert marks(*inline(), GRADIENTS["right"], GRADIENTS["blank"]) == "fpp"
    assert marks(*inline("rewards - np.median(rewards)")) == "pfp"


def test_a_right_loop_earns_its_point_when_the_gradient_is_not_defined(answers):
    def absent(*arguments, **options):
        raise Unavailable(Mistake("not defined", "The name 'policy_gradient' is not defined."))

    _, reinforce, train = answers(CORRECT)
    del reinforce.__globals__["policy_gradient"]
    assert verdicts(grade(absent, reinforce, train)) == "fpf"
    assert "policy_gradient" not in reinforce.__globals__


def test_a_right_loop_is_marked_without_calling_the_gradient_which_may_never_end(answers):
    functions = dict(
        zip(grade.functions, answers(edited(GRADIENTS["right"], "calls.append(1)")), strict=True)
    )
    calls = functions["reinforce"].__globals__["calls"] = []
    updates = grade.checks[1]
    assert updates.judge(updates.collect(functions)) == [] and calls == []


def test_a_wrong_gradient_that_cannot_be_swapped_still_leaves_the_loop_its_point(answers):
    source = edited(" - rewards.mean()", "", "batch, rng):", "batch, rng, policy_gradient=None):")
    wrong, reinforce, train = answers(source)
    assert verdicts(grade(wrong, functools.partial(reinforce, policy_gradient=wrong), train)) == "fpf"


def test_grading_leaves_no_trace(answers):
    functions = answers(edited("sigma**2", "sigma", "rng.normal", "np.random.normal"))
    namespace, state = dict(functions[0].__globals__), np.random.get_state()[1].copy()
    with rl.budget(1) as log:
        assert grade(*functions) == grade(*functions)
    assert (
        len(log) == 0 and functions[0].__globals__ == namespace and (np.random.get_state()[1] == state).all()
    )


def test_evidence_is_plain_and_anything_missing_fails(answers):
    functions = dict(zip(grade.functions, answers(CORRECT), strict=True))
    evidence = json.loads(json.dumps({check.name: check.collect(functions) for check in grade.checks}))
    assert grade.judge(evidence).passed
    for junk in [None, [], True, [{}], "pass"]:
        assert grade.judge(dict.fromkeys(evidence, junk)).score == 0
    assert grade.judge({name: runs[:-1] for name, runs in evidence.items()}).score == 0


def test_a_message_stays_text_in_the_report(answers):
    page = grade(*answers(in_loop("raise ValueError('<script>')")))._repr_html_()
    assert "<script>" not in page and "&lt;script&gt;" in page and "Score: 1 of 3" in page
    assert page.count(">fail<") == 2 and page.count(">pass<") == 1
