"""Each pencil problem's answer, computed another way than the lesson plan's; and the project's example."""

import itertools
import re
from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch
from scipy import optimize, stats

from tests.helpers.notebooks import NUMBERS, ROOT, definitions, read

PLANS = (ROOT / "docs/lesson_plans.md").read_text(encoding="utf-8")


def tensor(*values):
    return torch.tensor(values, dtype=float)


def slope(function, *at):
    return torch.func.grad(function)(tensor(*at))


def listed(values):
    return ", ".join(f"{float(value):g}" for value in values)


def answers_02():
    yield f"is ({listed(slope(lambda logits: 1.5 * logits.log_softmax(0).sum(), 0, np.log(3)))})"
    yield f"slope is {listed(slope(lambda theta: (1 + 2 * theta.sigmoid()).sum(), -np.log(3)))}"


def answers_03():
    def estimates(left, right):
        return np.array([100 - left, 102 - right]) * [-0.5, 0.5]

    assert estimates(202, 202).var() == estimates(0, 0).var()
    yield f"{estimates(0, 0).var()} with no baseline"
    yield f"mean is {estimates(100, 101).mean()}"


def answers_04():
    gradient = definitions("04")["policy_gradient"]
    [g] = gradient(np.array([[-0.5], [0.25], [1]]), np.array([-0.9, -0.3, 0]), np.zeros(1), 0.5)
    yield f"g = {g:g}, and μ becomes {0.5 * g:g}"
    nodes, weights = np.polynomial.hermite_e.hermegauss(3)  # exact for a polynomial of this degree
    mean = 0
    for picks in map(list, itertools.product(range(3), repeat=5)):
        g = gradient(nodes[picks, None], -((nodes[picks] - 2) ** 2), np.zeros(1), 1)
        mean += np.prod(weights[picks] / weights.sum()) * g[0]
    yield f"to {mean:g}"


def answers_05():
    one, two = np.linalg.solve([[1, -2 / 3], [-1 / 3, 1]], [0, 2 / 3])
    right, left = (Fraction(advantage).limit_denominator() for advantage in [two - one, -one])
    yield f"advantage of {right} and left of {left}"
    for fell in [True, False]:
        ended = torch.tensor([False, False, fell])
        yield listed(
            definitions("05")["advantages"](tensor(1, 1, 1), tensor(4, 3, 2), tensor(3, 2, 2), ended, 1, 0.5)
        )


def answers_06():
    def objective(ratios):
        return definitions("06")["clipped_objective"](ratios, tensor(2, -2, 2, -2), 0.2)

    ratios = tensor(1.4, 1.4, 0.6, 0.6).requires_grad_()
    assert torch.autograd.grad(objective(ratios).sum(), ratios)[0].bool().tolist() == [
        False,
        True,
        True,
        False,
    ]
    yield listed(objective(ratios).detach())
    yield f"= {np.var([0.5 / 0.1] + [0] * 9)}"


def answers_07():
    for torque in tensor(3, 1):
        slopes = slope(
            lambda x, a=torque: torch.distributions.Normal(x[0], x[1].exp()).log_prob(a), 0, np.log(2)
        )
        yield f"({listed(slopes)})"
    yield f"{np.var([-210, -190, -1010, -990]):,.0f}"


def answers_08():
    ended, never = torch.tensor([False, True, False, False]), torch.zeros(4, dtype=bool)
    for endings in [(never, ended), (ended, ended)]:
        buffers = tensor(1, 1, 0, 1), tensor(2, 2, 3, 2), tensor(2, 3, 2, 4)
        yield listed(definitions("08")["estimate_advantages"](*buffers, *endings, 0.5, 0.5)[[0, 1, 3]])
    best = optimize.minimize(lambda values: np.mean((values[:, None] - [1, 3]) ** 2), [1, 3])
    yield f"values {best.x[0]:.0f} and {best.x[1]:.0f}, which give it {best.fun:.0f}"


def answers_09():
    rewards = tensor(1, 1, 0, 0, 0, 0, 0, 0)
    for weights in [definitions("09")["group_advantages"](rewards), rewards - (rewards.sum() - rewards) / 7]:
        yield f"{weights[0]:.2f} and {weights[-1]:.2f}"
    for beta in [1, 1 / 4]:
        best = optimize.minimize_scalar(
            lambda p, b=beta: b * stats.entropy([p, 1 - p], [0.1, 0.9]) - p, bounds=(0, 1)
        )
        yield f"{best.x:.2f} for β"


@pytest.mark.parametrize("number", [number for number in NUMBERS if f"answers_{number}" in globals()])
def test_the_lesson_plan_has_the_computed_answers(number):
    assert any("Two problems for a pencil" in cell.source for cell in read(number).cells)
    worked = re.search(rf"## {number} .*?Pencil problems(.*?)\n## ", PLANS, re.S)[1].replace("−", "-")
    assert [answer for answer in globals()[f"answers_{number}"]() if answer not in worked] == []


@pytest.mark.elsewhere
def test_the_term_project_s_example_learns_with_its_best_rate_inside_the_range(capsys):
    names = {}
    exec(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/term_project.md").read_text("utf-8"), re.S)[1], names
    )
    plt.close("all")
    [returns] = names["best"].values()
    assert np.median(returns[:, -50:].mean(1)) > np.median(returns[:, :5].mean(1)) + 1
    assert "edge" not in capsys.readouterr().out
