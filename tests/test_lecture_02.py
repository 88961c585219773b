"""Lecture 02 against the reference run, and its later numbers and labels after one edit at a time."""

import re

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lectures import kit
from lectures.kit.errors import Interrupted, OneLine
from lectures.kit.typed_loop import what_if

from .notebooks import Session, definitions

SMALL = {"N_EPISODES = 1200": "N_EPISODES = 40", "range(64)": "range(3)", "2200": "2003"}
LONGER_POLE = {"print(kit.yardsticks": "env.unwrapped.length = 1.0\nprint(kit.yardsticks"}


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch):
    monkeypatch.setattr(what_if, "replayed", {})
    monkeypatch.setattr(kit.scores, "ENOUGH_STEPS", 2000)  # these tests need no exact yardsticks
    kit.scores.measured.cache_clear()
    yield
    kit.scores.measured.cache_clear()


def typed(session, lr, seed):
    """The independent answer: the notebook's own loop, called with nothing of the kit around it."""
    env = gym.wrappers.RecordEpisodeStatistics(session.names["env"], buffer_length=10_000)
    torch.manual_seed(seed)
    session.names["reinforce"](session.names["make_policy"](), env, lr, session.names["N_EPISODES"])
    return list(env.return_queue)


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


@pytest.mark.parametrize("rate", ["3e-3", "3e-2", "3e-4"])
def test_both_loops_give_the_reference_run(reference, rate):
    lecture = definitions("02") | {"env": kit.portable(gym.make("CartPole-v1"))}
    lecture["make_policy"].__globals__.update(lecture)
    crowd = lecture["train"](kit.Policies([9, 0, 5, *range(20)]), float(rate), 1200)
    assert crowd[2].tolist() == reference[f"train_lr_{rate}"]
    run = kit.Run(lecture["setup"](), float(rate), 5)
    run.train_with(lambda returns: None)
    assert run.returns.tolist() == reference[f"train_lr_{rate}"]
    if rate == "3e-3":
        assert [len(episode.rewards) for episode in run.play(range(2000, 2200))] == reference["frozen_policy"]


EDITS = {  # the edit, and the reason that the typed loop is used, if it is
    "seed": ({"SEED = 5": "SEED = 6"}, ""),
    "rate": ({"LR = 3e-3": "LR = 1e-2"}, ""),
    "discount": ({"GAMMA = 0.99": "GAMMA = 1"}, ""),
    "width": ({"HIDDEN = 32": "HIDDEN = 7"}, ""),
    "tanh": ({"nn.ReLU()": "nn.Tanh()"}, ""),
    "two layers": ({"nn.ReLU(),": "nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU(),"}, ""),
    "longer pole": (LONGER_POLE, ""),
    "acrobot": ({'"CartPole-v1"': '"Acrobot-v1", max_episode_steps=8'}, ""),
    "frozen lake": ({'"CartPole-v1"': '"FrozenLake-v1"'}, ""),
    "other names": (
        {"actions, rewards,": "actions, rs,", "rewards.append": "rs.append", "(rewards))": "(rs))"},
        "",
    ),
    "gelu": ({"nn.ReLU()": "nn.GELU()"}, "knows only Linear"),
    "own weights": (
        {"    return network": "    nn.init.zeros_(network[2].bias)\n    return network"},
        "first weights",
    ),
    "no minus": ({"loss = -G * log": "loss = G * log"}, "sign of its loss"),
    "baseline": ({"loss = -G * log": "loss = -(G - 15) * log"}, "check what was typed"),
    "late edit": ({"loss = -G * log": "loss = (-G if k < 10 else G) * log"}, "parts from the main run"),
}


@pytest.mark.parametrize("name", EDITS)
def test_run_all_answers_for_the_edited_notebook(name):
    edit, reason = EDITS[name]
    session = Session("02", SMALL | edit)
    text, names = session.run(), session.names
    assert names["main"].returns.tolist() == typed(session, names["LR"], names["SEED"])
    assert names["whatif"].returns.tolist() == typed(session, 3e-2, names["SEED"])
    ends = [np.mean(typed(session, names["LR"], seed)) for seed in range(3)]
    assert f"rate {names['LR']:g}: median {np.median(ends):.0f} (" in text
    assert f"as the main run: {sum(end >= names['main'].last for end in ends)} of 3 (" in text
    assert reason in text and ("runs on the typed loop" in text) == bool(reason)
    assert "Changed since" not in text

    _, whatif, bands, _ = session.axes
    assert legend(whatif)[0] == f"main run: {names['LR']:g}, seed {names['SEED']}"
    on_cartpole = name not in ["acrobot", "frozen lake"]
    shown = text + whatif.get_ylabel() + " ".join(legend(bands))
    assert ("hand-coded" in shown) == ("steps survived" in shown) == on_cartpole
    assert name != "acrobot" or "(random -8.0)\nimprovement: +0.0;" in text


@pytest.mark.parametrize("name", EDITS)
def test_the_what_if_alone_answers_for_an_edit_after_the_main_run(name):
    session = Session("02", SMALL)
    session.run(session.cells[: session.cells.index(*session.tagged("whatif"))])
    before = session.names["main"].returns.tolist()
    for cell in [cell for old, new in EDITS[name][0].items() for cell in session.edit(old, new)][-1:]:
        exec(cell.source.partition("main =")[0], session.names)
    text = session.run(session.tagged("whatif"))
    seed = session.names["SEED"]
    assert session.names["whatif"].returns.tolist() == typed(session, 3e-2, seed)
    assert session.names["main"].returns.tolist() == before
    assert legend(session.axes[0])[:2] == ["main run: 0.003, seed 5", f"what if: 0.03, seed {seed}"]
    assert ("Changed since the main run" in text) == (name not in ["seed", "rate"])


def test_tanh_at_the_usual_rate():
    assert definitions("02")["train"](kit.Policies([5], activation="tanh"), 3e-3, 1200)[
        0, -50:
    ].mean() == pytest.approx(85.4, abs=0.05)


def test_slow_what_ifs_take_the_first_seeds_and_say_so():
    session = Session("02", SMALL | EDITS["gelu"][0] | {"range(64)": "range(20)", "if_slow=8": "if_slow=2"})
    text = session.run()
    assert "for the first 2 of 20 seeds" in text and re.search(r"as the main run: \d of 2 ", text)


def test_the_loop_can_pick_up_no_global_left_by_a_later_cell():
    session = Session("02", SMALL)
    session.run()
    assert set(session.names["reinforce"].__code__.co_varnames) & session.names.keys() == {"env"}


def test_after_an_interrupt_nothing_shows_the_previous_run():
    session = Session("02", SMALL)
    session.run()
    session.run(
        session.edit("        ### END LIVE", "        torch.set_grad_enabled(False); raise KeyboardInterrupt")
    )
    with pytest.raises(Interrupted) as caught:
        session.run(session.tagged("training"))
    assert len(caught.value._render_traceback_()) == 1 and torch.is_grad_enabled()
    for cell in session.cells:
        if re.search(r"main\.(summary|play)|what_if\(LR", cell.source):
            with pytest.raises(OneLine, match="Rerun (the )?training"):
                session.run([cell])


def test_bad_settings_get_one_line():
    session = Session("02", SMALL)
    session.run()
    for rate in [0, -1e-3, np.nan, np.inf, "3e-2", None, 10**400, 10**5000]:
        with pytest.raises(OneLine, match="must be a number above 0"):
            session.names["what_if"](rate, [5])
    for rate in [1e200, 1e308]:
        for train in [
            lambda lr: session.names["what_if"](lr, [5]),
            lambda lr: kit.Run(session.names["setup"](), lr, 5).train(),
        ]:
            with pytest.raises(OneLine, match="diverged"):
                train(rate)
    assert session.names["what_if"](1e30, [5])[0].last >= 8
    with pytest.raises(OneLine, match="A softmax picks one of a few actions"):
        Session("02", {"CartPole-v1": "Pendulum-v1"}).run()


def test_equal_curves_are_both_visible():
    session = Session("02", SMALL | {"LR_WHATIF = 3e-2": "LR_WHATIF = 3e-3"})
    session.run()
    below, above = session.axes[1].lines[:2]
    assert np.array_equal(below.get_ydata(), above.get_ydata()) and below.get_lw() >= 2 * above.get_lw()


@given(st.lists(st.integers(0, 500), max_size=130))
def test_moving_average_is_the_mean_of_the_last_50(returns):
    expected = [np.mean(returns[max(0, k - 49) : k + 1]) for k in range(len(returns))]
    np.testing.assert_allclose(kit.moving_average(returns), expected)
