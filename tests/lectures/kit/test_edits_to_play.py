"""No threshold typed into lecture 02's `play` goes unseen, at the lecture's own settings."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from lectures import kit
from lectures.kit.typed_loop import what_if
from lectures.kit.typed_loop.compiled_play import CompiledPlay, NotTheSame
from lectures.kit.typed_loop.recipe import Recipe, as_typed
from tests.helpers.notebooks import Session
from tests.helpers.typed_loop import PAID, answers, lecture, typed

pytestmark = pytest.mark.lecture(2)
DONE = "done = terminated or truncated"
EFFECTS = [  # what is edited, and what takes its place
    (PAID, "rewards.append(-100.0 if {} else reward)"),
    (PAID, "rewards.append(reward + 0.01 * float({}))"),
    (DONE, f"{DONE}\n            if {{}}: rewards[-1] = 0.0"),
]
STATES = [f"float({name}[{i}])" for name in ["state", "observation"] for i in range(4)]
FELL, CAPPED = "terminated and", "truncated and not terminated and"
NUMBERS = ["seed", "len(actions)", *STATES, f"{FELL} len(actions)", f"{FELL} seed", f"{CAPPED} seed"]


@pytest.fixture(scope="module")
def trained():
    """The 64 seeds, and the lowest and highest that each number has been in any of their episodes."""
    names, seen = lecture(), {quantity: [] for quantity in NUMBERS}
    recipe = Recipe(
        *(names[name] for name in ["make_policy", "env", "play", "reinforce", "LR", "N_EPISODES"])
    )

    def noted(k):
        episodes = play_episodes(k)
        played, fell = episodes.mask.numpy(), ~episodes.capped.numpy()
        states, after = episodes.states.numpy()[played], episodes.next_states.numpy()[played]
        lengths = episodes.lengths.numpy()
        found = [
            [k],
            [1, lengths.max()],
            *states.T,
            *after.T,
            lengths[fell],
            [k] * fell.sum(),
            [k] * sum(~fell),
        ]
        for quantity, values in zip(NUMBERS, found, strict=True):
            seen[quantity] += [float(np.min(values)), float(np.max(values))] if len(values) else []
        return episodes

    with as_typed():
        play = CompiledPlay(recipe, names["SEEDS"], (torch.zeros(1).double(), []))
        play_episodes, play.policies.play = play.policies.play, noted
        recipe.learn(play.policies, None, play)
    return play, {quantity: (min(values), max(values)) for quantity, values in seen.items()}


def is_noticed(play, old, new):
    session = Session("02", {old: new})
    session.run(session.cells[:1] + session.tagged("play"))
    play.recipe.play = session.names["play"]
    with as_typed():
        torch.set_rng_state(play.generators[-1])
        try:
            play.check()
        except NotTheSame:
            return True
    return False


def threshold(quantity, ranges, high, depth):
    """At a depth of 0 only the record crosses it, and below 0 nothing does."""
    low, top = ranges[quantity]
    inside = depth * (top - low)
    return f"{quantity} >= {top - inside!r}" if high else f"{quantity} <= {low + inside!r}"


@pytest.mark.parametrize("high", [True, False])
@pytest.mark.parametrize("quantity", NUMBERS)
def test_a_threshold_that_one_episode_of_one_seed_crosses_is_noticed(trained, quantity, high):
    play, ranges = trained
    old, new = EFFECTS[0]
    assert is_noticed(play, old, new.format(threshold(quantity, ranges, high, 0)))


def test_a_threshold_that_nothing_crosses_changes_nothing(trained):
    assert not is_noticed(trained[0], PAID, EFFECTS[0][1].format("seed > 10**6"))


@pytest.mark.elsewhere
@settings(max_examples=15)
@given(st.sampled_from(NUMBERS), st.booleans(), st.sampled_from(EFFECTS), st.floats(1e-6, 1), st.booleans())
def test_a_threshold_is_noticed_just_if_it_is_crossed(trained, quantity, high, effect, depth, crossed):
    play, ranges = trained
    condition = threshold(quantity, ranges, high, depth if crossed else -depth)
    assert is_noticed(play, effect[0], effect[1].format(condition)) == crossed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (DONE, "done = terminated"),
        (DONE, f"{DONE} or len(rewards) == 499"),
        (DONE, f"{DONE} or abs(observation[0]) > 2.39"),
        ("return log_probs,", "return log_probs.clamp(min=-5),"),
    ],
)
def test_other_endings_and_a_floor_under_log_probs_are_noticed(trained, old, new):
    assert is_noticed(trained[0], old, new)


@pytest.mark.elsewhere
@pytest.mark.parametrize(
    "edit",
    [
        {PAID: f"if abs(observation[0]) > 2.4: reward = -100.0\n            {PAID}"},
        {DONE: f"{DONE} or len(rewards) == 200"},
        {DONE: "done = terminated"},
        {PAID: "rewards.append(reward * (2 if seed > 1100 else 1))"},
    ],
)
def test_such_an_edit_gets_the_typed_loop_s_returns(edit, monkeypatch, capsys):
    monkeypatch.setattr(what_if, "STEPPED_IN_PYTHON", 1)
    names = lecture(edit)
    names["env"] = kit.portable(names["env"])
    [run] = answers(names, names["LR"], names["SEEDS"])
    assert "nothing is compiled" in capsys.readouterr().out
    assert run.returns.tolist() == typed(names, names["LR"], 0)
