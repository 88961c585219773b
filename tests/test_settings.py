"""The other lectures still tell the truth after a setting is changed."""

import re

import numpy as np

from .notebooks import Session


def test_01_without_a_discount():
    text = Session(
        "01", {"GAMMA = 0.99": "GAMMA = 1", "range(1000)": "range(9)", "range(500)": "range(9)"}
    ).run()
    assert "500 steps: G = 500.00, by the formula 500.00" in text


def test_03_counts_its_seeds():
    text = Session("03", {"range(32)": "range(3)", "=1200": "=60", "rounds=50": "rounds=2"}).run()
    assert set(re.findall(r"of (\d+) seeds", text)) == {"3"}


def test_05_without_a_discount_and_with_a_new_critic_rate():
    session = Session("05", {"range(32)": "range(3)", "= 600": "= 60", "GAMMA = 0.99": "GAMMA = 1"})
    assert "as a truncation   [[0. 0. 0.]]" in session.run()
    session.run(session.edit("critic_lr=5e-2", "critic_lr=1e-3") + session.edit("dial = ", "dial = "))
    assert np.array_equal(
        session.names["dial"]["λ = 0.95"], session.names["train"](range(3), 60, lam=0.95)[0]
    )


def test_06_curves_stop_with_their_data_and_the_clip_may_be_infinite():
    edits = {"range(100, 132)": "range(3)", "= 300": "= 30", "CLIP_WHATIF = 0.8": "CLIP_WHATIF = np.inf"}
    session = Session("06", edits)
    session.run()
    for line in session.axes[-1].lines:
        assert np.nanmin(line.get_ydata()) >= 8
    assert np.isnan(line.get_ydata()[-1])
