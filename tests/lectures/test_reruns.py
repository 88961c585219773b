"""No cell reports something stale, whichever cells are edited and run again."""

import builtins
import dis
import re
from collections import defaultdict

import pytest

from classroom.handins.demonstrations import global_names
from tests.helpers.notebooks import NUMBERS, ROOT, Session
from tests.helpers.slow import one_quick
from tests.helpers.typed_loop import SMALL

FEWER = {  # edits that make a lecture quick
    "01": {"range(1000, 1300)": "range(9)", "range(500)": "range(9)"},
    "02": SMALL,
    "03": {"range(32)": "range(3)", "n_episodes=400": "n_episodes=9"},
    "04": {"range(64)": "range(3)"},
    "05": {"range(32)": "range(3)", "=150": "=9"},
    "06": {"range(32)": "range(3)", "n_episodes=100": "n_episodes=9"},
    "07": {"range(16)": "range(2)", "updates=100": "updates=2"},
    "08": {"range(updates)": "range(min(updates, 4))"},
    "09": {"range(8)": "range(2)", "steps=600": "steps=20", "updates=40": "updates=5"},
}


def taken_by(source):
    """The names that a cell reads before it has set them, or only inside its functions."""
    own, taken = set(), set()
    for step in dis.get_instructions(compile(source, "cell", "exec")):
        if step.opname == "STORE_NAME":
            own.add(step.argval)
        elif step.opname == "LOAD_NAME" and step.argval not in own:
            taken.add(step.argval)
    return taken | (global_names(source) - own)


@pytest.mark.parametrize("number", NUMBERS)
def test_a_name_that_one_cell_takes_from_another_is_assigned_in_only_one(number):
    sources, cells_setting = [cell.source for cell in Session(number).cells], defaultdict(int)
    for source in sources:
        for name in global_names(source, assigned=True):
            cells_setting[name] += 1
    taken = set().union(*map(taken_by, sources)) - {*dir(builtins), "__annotations__"}
    assert {name: cells_setting[name] for name in taken if cells_setting[name] != 1} == {}


@pytest.mark.elsewhere
@pytest.mark.parametrize("number", sorted(set(NUMBERS) & FEWER.keys()))
def test_every_cell_prints_the_same_when_run_again_from_the_bottom_up(number):
    session = Session(number, FEWER[number])
    first = [session.run([cell]) for cell in session.cells]
    assert [session.run([cell]) for cell in reversed(session.cells)][::-1] == first


@pytest.fixture
def after_run_all():
    session = Session("02", SMALL | {"range(3)": "range(6)"})
    session.run()
    return session


def fresh(edits, *tags):
    session = Session("02", SMALL | {"range(3)": "range(6)"} | edits)
    session.run(session.cells[: session.cells.index(session.tagged(*tags)[0])])
    return session.run(session.tagged(*tags)), session


@pytest.mark.parametrize("tags", one_quick(["difference"], ["whatif"], ["seeds", "ends"]))
@pytest.mark.parametrize(
    "edit",
    one_quick(
        ("LR = 3e-3", "LR = 1e-2"),
        ("loss = -G", "loss = -(G - 20)"),
        ('"CartPole-v1"', '"Acrobot-v1", max_episode_steps=8'),
    ),
)
def test_02_a_comparison_trains_both_of_its_sides(after_run_all, edit, tags):
    after_run_all.run(after_run_all.edit(*edit))
    text = after_run_all.run(after_run_all.tagged(*tags))
    expected, session = fresh(dict([edit]), *tags)
    assert text == expected
    drawn = [[list(line.get_ydata()) for line in ax.lines] for ax in [*after_run_all.axes, *session.axes]]
    assert drawn[: len(session.axes)] == drawn[len(session.axes) :]


@pytest.mark.elsewhere
def test_02_the_manual_s_recipe_word_for_word():
    manual = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    line, answer = re.search(r"Type `(loss = .*?)`.*?```text\n(.*?)```", manual, re.S).groups()
    session = Session("02")
    session.run()
    session.run(session.edit("loss = -G * log_probs.sum()", line))
    assert session.run(session.tagged("difference")) == answer
