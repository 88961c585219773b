"""The other lectures still tell the truth after a setting is changed."""

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
import pytest

from lectures import kit
from lectures.kit.errors import OneLine
from tests.helpers.notebooks import Session, definitions


def test_01_without_a_discount():
    text = Session(
        "01", {"GAMMA = 0.99": "GAMMA = 1", "range(1000, 1300)": "range(9)", "range(500)": "range(9)"}
    ).run()
    assert "500 steps: G = 500.00, by the formula 500.00" in text


def test_05_without_a_discount():
    session = Session(
        "05", {"range(32)": "range(3)", "=150": "=10", "= 0.99": "= 1", "range(2000)": "range(20)"}
    )
    session.run()
    assert session.names["weights"]["$G_t$"][:, 0].tolist() == session.names["episodes"].lengths.tolist()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({'"updates": 40': '"judge": "Critic"'}, "must be a function"),
        ({'"updates": 40': '"baseline": "Critic"'}, "no setting 'baseline'"),
        ({'"updates": 40': '"lam": 2'}, "from 0 to 1"),
        ({'continuous("Pendulum-v1")': 'continuous("Acrobot-v1")'}, "actions that are real numbers"),
    ],
)
def test_07_names_a_bad_setting_in_one_line(edit, message):
    session = Session("07", {"range(16)": "range(2)", "updates=100": "updates=2"} | edit)
    with pytest.raises(OneLine, match=message):
        session.run(
            [cell for cell in session.cells if "drive(" not in cell.source and "after." not in cell.source]
        )


def test_a_median_keeps_two_figures_however_small():
    assert kit.median_of(np.linspace(0.1, 0.4, 6)) == "0.25 (0.10 to 0.40)"
    assert kit.median_of(np.linspace(100, 400, 6)) == "250 (100 to 400)"


def test_runs_of_different_lengths_share_a_plot():
    kit.plot_medians({"long": np.ones((6, 90)), "short": np.ones((6, 30))})
    assert [np.isfinite(line.get_ydata()).sum() for line in plt.gca().lines] == [90, 30]
    plt.close("all")


def test_counts_come_from_the_runs():
    assert kit.count_of([True] * 6 + [False] * 2) == "6 of 8 (3 to 8)"


@pytest.mark.parametrize(
    ("task", "changes", "message"),
    [
        ("acrobot-v1", {}, "Cannot make 'acrobot-v1'"),
        ("CartPole-v1", {"lam": 5}, "from 0 to 1"),
        ("CartPole-v1", {"clip": -1}, "from 0 up"),
        ("CartPole-v1", {"lambda": 0.5}, "no setting 'lambda'"),
    ],
)
def test_08_names_a_bad_setting_in_one_line(task, changes, message):
    with pytest.raises(OneLine, match=message):
        definitions("08")["run"](task, 0, **changes)


def test_08_takes_a_seed_from_numpy():
    names = definitions("08")
    results = [names["run"]("CartPole-v1", seed, updates=1) for seed in [np.arange(2)[1], 1]]
    assert results[0].returns == results[1].returns
    assert len(names["evaluate"](results[0].agent, names["make_envs"]("CartPole-v1"), np.int64(1))) == 16


def test_a_frozen_policy_plays_in_its_own_environment():
    env = gym.make("CartPole-v1", max_episode_steps=5)
    assert kit.Frozen(kit.Policies([0], env=env), 0, copies=9).episodes.lengths.tolist() == [5] * 9
