"""Lecture 02 against the reference run, and its later numbers and labels after one edit at a time."""

import random
import re
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lectures import kit
from lectures.kit.errors import OneLine
from lectures.kit.typed_loop import what_if
from tests.helpers.notebooks import Session, read
from tests.helpers.slow import one_quick
from tests.helpers.typed_loop import NEXT_LINE, PAID, SMALL, STEP, answers, lecture, typed

ALONE, TYPED, GYMNASIUM = "one at a time", "nothing is compiled", "gymnasium takes the steps"
KEPT = "returns.append(sum(rewards))"


@pytest.fixture(autouse=True)
def rough_yardsticks(monkeypatch):
    monkeypatch.setattr(kit.scores, "ENOUGH_STEPS", 1000)
    kit.scores.measured.cache_clear()
    yield
    kit.scores.measured.cache_clear()


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


@pytest.mark.parametrize("rate", one_quick("3e-2", "3e-3", "3e-4"))
def test_compiled_playing_gives_the_reference_run(reference, rate, capsys):
    names, expected = lecture(), reference[f"train_lr_{rate}"]
    [alone], [_, _, among_many, *_] = (answers(names, float(rate), seeds) for seeds in [[5], [9, 0, 5, 1]])
    assert alone.returns.tolist() == among_many.returns.tolist() == expected
    assert "seeds" not in (text := capsys.readouterr().out) and TYPED not in text and ALONE not in text


@pytest.mark.elsewhere  # nbval holds the typed run at the usual rate, and its frozen policy, to their figures
def test_typed_playing_gives_the_reference_run(reference):
    names = lecture()
    assert all(typed(names, float(rate), 5) == reference[f"train_lr_{rate}"] for rate in ["3e-2", "3e-4"])
    [run] = answers(names, 3e-3, [5])
    assert [len(episode.rewards) for episode in run.play(range(2000, 2200))] == reference["frozen_policy"]


def test_pasted_into_a_file_it_learns_without_the_kit(reference, tmp_path):
    session = Session("02")
    imports = session.cells[0].source.partition("\n\n")[0]
    text = next(cell.source for cell in read("02").cells if "three lines" in cell.source)
    three_lines = re.search(r"```python\n(.*?)```", text, re.S)[1].replace("1200", "100")
    functions = [cell.source.partition("\nprint(")[0] for cell in session.tagged("policy", "play", "loop")]
    program = "\n".join([imports, *functions, three_lines, "print(returns)"])
    assert "kit" not in program and len(imports.splitlines()) == 5
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.strip() == str([float(steps) for steps in reference["train_lr_3e-3"][:100]])


LAYERS, MIXES, OWN_NUMBERS = "works on the network's layers", "mixes the seeds", "one seed's own numbers"
SAMPLE = "Categorical(policy(state).softmax(-1)).sample().item()"
SOFTMAX_INSIDE = {
    "outputs),\n": "outputs), nn.Softmax(-1),\n",
    "policy(state).softmax(-1)": "policy(state)",
    "Categorical(logits=": "Categorical(probs=",
}
EDITS = {  # the edit, the slower way that it takes, if any, and the cause that is named
    "discount": ({"GAMMA = 0.99": "GAMMA = 1"}, "", ""),
    "two tanh layers": ({"nn.ReLU(),": "nn.Tanh(), nn.Linear(HIDDEN, HIDDEN), nn.Tanh(),"}, "", ""),
    "softmax inside": (SOFTMAX_INSIDE, "", ""),
    "longer pole": ({"print(kit.yardsticks": "env.unwrapped.length = 1.0\nprint(kit.yardsticks"}, "", ""),
    "acrobot": ({'"CartPole-v1"': '"Acrobot-v1", max_episode_steps=8'}, "", ""),
    "zero biases": (
        {
            "return nn.Sequential": "network = nn.Sequential",
            "\n    )\n": "\n    )\n    nn.init.zeros_(network[2].bias)\n    return network\n",
        },
        "",
        "",
    ),
    "no minus": ({"loss = -G": "loss = G"}, "", ""),
    "baseline": ({"loss = -G": "loss = -(G - 20)"}, "", ""),
    "running baseline": (
        {"loss = -G": f"b = 0.9 * b + 0.1 * G if k else G{NEXT_LINE}loss = (b - G)"},
        "",
        "",
    ),
    "mean of the returns": ({"loss = -G": "loss = (np.mean(returns or [0]) / 2 - G)"}, "", ""),
    "late edit": ({"loss = -G": "loss = (-G if k < 10 else G)"}, "", ""),
    "sgd": ({"Adam(policy.parameters(), lr=lr)": "SGD(policy.parameters(), lr=lr / 10)"}, "", ""),
    "clamp": ({STEP: f"{STEP}{NEXT_LINE}for w in policy.parameters(): w.data.clamp_(-0.3, 0.3)"}, "", ""),
    "list of log π": (
        {"return log_probs,": "return list(log_probs),", "log_probs.sum()": "torch.stack(log_probs).sum()"},
        "",
        "",
    ),
    "sum over an axis": ({"log_probs.sum()": "log_probs.sum(0)", "loss.back": "loss.sum().back"}, "", ""),
    "float32 state": ({"torch.tensor(observation)": "torch.FloatTensor(observation)"}, "", ""),
    "mean": ({"log_probs.sum()": "log_probs.mean()"}, ALONE, MIXES),
    "torch.sum": ({"log_probs.sum()": "torch.sum(log_probs)"}, ALONE, "`log_probs.sum()` keeps them apart"),
    "clipping": ({STEP: f"nn.utils.clip_grad_norm_(policy.parameters(), 1){NEXT_LINE}{STEP}"}, ALONE, MIXES),
    "plain number": ({"loss = -G": "loss = -(float(G) - 15)"}, ALONE, OWN_NUMBERS),
    "test for equality": ({"loss = -G": "loss = (G if sum(rewards) == 14 else -G)"}, ALONE, OWN_NUMBERS),
    "stops once solved": (
        {KEPT: f"{KEPT}{NEXT_LINE}if np.mean(returns[-2:]) > 30: break"},
        ALONE,
        OWN_NUMBERS,
    ),
    "counts steps": (
        {KEPT: f"{KEPT}{NEXT_LINE}n = len(rewards) + (n if k else 0){NEXT_LINE}if n > 400: break"},
        ALONE,
        MIXES,
    ),
    "frozen lake": ({'"CartPole-v1"': '"FrozenLake-v1"'}, GYMNASIUM, "FrozenLake-v1"),
    "one layer only": ({"Adam(policy.parameters()": "Adam(policy[2].parameters()"}, TYPED, LAYERS),
    "layer by layer": (
        {STEP: f"for w in policy.parameters(): w.grad /= w.grad.norm() + 1{NEXT_LINE}{STEP}"},
        TYPED,
        LAYERS,
    ),
    "pole that grows": (
        {STEP: f"{STEP}{NEXT_LINE}if k == 20: env.unwrapped.length = 2"},
        TYPED,
        "environment",
    ),
    "late noise": (
        {"loss = -G": "loss = -(G + (torch.randn(()) if k > 9 else 0))"},
        TYPED,
        "torch's generator",
    ),
    "sigmoid": ({"nn.ReLU()": "nn.Sigmoid()"}, TYPED, "Your network has Linear, Sigmoid, Linear"),
    "unseeded start": ({"env.reset(seed=seed)": "env.reset()"}, TYPED, "`env.reset(seed=seed)`"),
    "shaped reward": ({PAID: "rewards.append(reward - abs(float(observation[2])))"}, TYPED, "the rewards"),
    "short episodes": ({"or truncated": "or len(rewards) == 30"}, TYPED, "max_episode_steps"),
    "numpy's coin": ({SAMPLE: "int(np.random.rand() < 0.5)"}, TYPED, "does not sample"),
}


def ways_in(text):
    return {way for way in [ALONE, TYPED, GYMNASIUM] if way in text}


@pytest.mark.parametrize("name", EDITS)
def test_a_what_if_answers_for_the_edited_code_and_names_the_cause_of_a_slower_way(name, capsys):
    edit, slower_way, cause = EDITS[name]
    names = lecture(SMALL | edit)
    names["env"] = kit.portable(names["env"])  # for FrozenLake's sake, in the plain loop
    runs = answers(names, 3e-2, range(3))
    assert [run.returns.tolist() for run in runs] == [typed(names, 3e-2, seed) for seed in range(3)]
    text = capsys.readouterr().out
    assert ways_in(text) == {slower_way} - {""} and cause in text


@pytest.mark.parametrize(
    "name", one_quick("baseline", "shaped reward", "acrobot", "frozen lake", "stops once solved")
)
def test_run_all_labels_what_the_edited_notebook_does(name):
    session = Session("02", SMALL | EDITS[name][0] | {"SEED = 5": "SEED = 6"})
    text, names = session.run(), session.names
    names["env"] = kit.portable(names["env"])
    assert names["main"].returns.tolist() == names["usual"].returns.tolist() == typed(names, 3e-3, 6)
    assert "and then they part" not in text

    whatif, bands = session.axes[-3:-1]
    assert legend(whatif)[0] == "usual rate: 0.003, seed 6"
    assert len(bands.lines[0].get_ydata()) == max(len(run.returns) for run in names["batches"][0])
    in_steps = name in ["baseline", "stops once solved"]
    shown = names["main"].summary() + whatif.get_ylabel() + " ".join(legend(bands))
    assert ("hand-coded" in shown) == ("steps survived" in shown) == in_steps


def test_a_penalty_counts_in_the_returns_in_g_and_in_the_yardstick():
    session = Session("02", SMALL | {PAID: "rewards.append(-10.0 if terminated else reward)"})
    text = session.run()
    steps, G = re.search(r"worst: (\d+) steps, for which G = (\S+)", text).groups()
    last = 0.99 ** (int(steps) - 1)
    assert float(G) == pytest.approx((1 - last) / 0.01 - 10 * last, abs=0.05)
    assert session.names["main"].yardsticks.random == pytest.approx(22.9 - 11, abs=4)


def test_a_softmax_inside_the_network_is_not_taken_twice():
    session = Session("02", SOFTMAX_INSIDE)
    session.run(
        [cell for cell in session.cells if re.search(r"^(def |import|env =|SEED =)", cell.source, re.M)]
    )
    assert "below 0.991" in session.run([cell for cell in session.cells if "wrecked" in cell.source])


def test_an_episode_that_outlasts_the_cap_counts_once():
    names = lecture(SMALL | {"or truncated": "", '"CartPole-v1"': '"CartPole-v1", max_episode_steps=15'})
    [run] = answers(names, 3e-3, [5])
    assert run.capped == np.sum(run.returns > 15) > 0


@pytest.mark.parametrize("edit", [{}, EDITS["mean"][0], EDITS["sigmoid"][0]])
@pytest.mark.parametrize("seeds", [[5], range(3)])
def test_what_the_loop_prints_is_shown_once(edit, seeds, capsys):
    names = lecture(SMALL | edit | {KEPT: f"{KEPT}{NEXT_LINE}print(f'episode {{k}}: {{returns[-1]:.0f}}')"})
    first = answers(names, 3e-3, seeds)[0]
    lines = re.findall("episode .*", capsys.readouterr().out)
    assert lines == [f"episode {k}: {total:.0f}" for k, total in enumerate(first.returns)]


def test_batches_of_different_sizes_are_compared_on_the_seeds_that_they_share():
    names = lecture(SMALL)
    text = kit.compare_ends(answers(names, 3e-3, range(8)), answers(names, 3e-3, range(2, 8)))
    assert text.startswith("rate 0.003 minus rate 0.003, 6 seeds: +0 (+0 to +0)")


def test_a_threshold_on_the_length_that_only_one_seed_crosses_is_found():
    plain = answers(lecture(SMALL), 3e-3, range(20))
    shortest = min(run.returns.min() for run in plain)
    crossing = next(run.seed for run in plain if run.returns[:20].min() == shortest)
    seeds = [*(run.seed for run in plain if run.returns.min() > shortest)][:3] + [crossing]
    names = lecture(
        SMALL | {KEPT: f"{KEPT}{NEXT_LINE}if len(rewards) <= {shortest}: optimizer.param_groups[0]['lr'] = 1"}
    )
    expected = [typed(names, 3e-3, seed) for seed in seeds]
    assert expected[-1] != plain[crossing].returns.tolist()
    assert [run.returns.tolist() for run in answers(names, 3e-3, seeds)] == expected


def test_a_coupling_that_spares_the_first_run_is_found():
    names = lecture(SMALL | {"loss = -G": "loss = -getattr(G, 'by_seed', [G])[0]"})
    assert [run.returns.tolist() for run in answers(names, 3e-2, range(3))] == [
        typed(names, 3e-2, seed) for seed in range(3)
    ]


def test_a_baseline_kept_outside_the_function_is_named():
    outside = {
        "GAMMA = 0.99": "GAMMA, seen = 0.99, [0]",
        "loss = -G": f"seen.append(float(G)){NEXT_LINE}loss = -(G - np.mean(seen))",
    }
    with pytest.raises(OneLine, match="kept outside the function"):
        Session("02", SMALL | outside).run()


@pytest.mark.parametrize(("name", "limit"), [("sigmoid", "STEPPED_IN_PYTHON"), ("mean", "ONE_AT_A_TIME")])
def test_slow_ways_take_the_first_seeds_and_say_so(name, limit, monkeypatch, capsys):
    monkeypatch.setattr(what_if, limit, 2)
    names = lecture(SMALL | EDITS[name][0])
    assert [run.seed for run in answers(names, 3e-2, range(4))] == [0, 1]
    assert "for the first 2 of 4 seeds" in capsys.readouterr().out
    assert len(answers(names, 3e-2, range(4), patient=True)) == 4


def test_a_what_if_leaves_the_generators_alone():
    def draws():
        return torch.rand(1).item(), np.random.rand(), random.random()

    names = lecture(SMALL)
    for seed in [torch.manual_seed, np.random.seed, random.seed]:
        seed(1)
    expected = draws()
    for seed in [torch.manual_seed, np.random.seed, random.seed]:
        seed(1)
    answers(names, 3e-3, range(2))
    assert draws() == expected


def test_an_interrupt_in_compiled_code_is_not_taken_for_a_failed_short_cut(monkeypatch):
    def interrupted(*_, **__):
        raise SystemError from KeyboardInterrupt()

    monkeypatch.setattr(what_if.CompiledPlay, "__call__", interrupted)
    with pytest.raises(SystemError):
        answers(lecture(SMALL), 3e-3, range(2))


def test_the_loop_can_pick_up_no_global_left_by_a_later_cell():
    session = Session("02", SMALL)
    session.run()
    used = {
        name for function in ["play", "reinforce"] for name in session.names[function].__code__.co_varnames
    }
    assert used & session.names.keys() <= {"env", "play", "_"}


def test_bad_settings_and_slips_get_one_line():
    names = lecture(SMALL)
    for rate in [0, -1e-3, np.nan, np.inf, "3e-2", None, 10**400, 10**5000]:
        with pytest.raises(OneLine, match="must be a number above 0"):
            answers(names, rate, [5])
    for rate in [1e200, 1e308]:
        with pytest.raises(OneLine, match="diverged"):
            answers(names, rate, [5])
        with pytest.raises(OneLine, match="diverged"):
            Session("02", SMALL | {"LR = 3e-3": f"LR = {rate}"}).run()
    with pytest.raises(OneLine, match="Lecture 07"):
        Session("02", {"CartPole-v1": "Pendulum-v1"}).run()
    with pytest.raises(OneLine, match=r"^AttributeError: .*'summ' \(in reinforce, line \d+\)$"):
        Session("02", SMALL | {"log_probs.sum()": "log_probs.summ()"}).run()
    with pytest.raises(OneLine, match="must return a list"):
        answers(lecture(SMALL | {"return returns": ""}), 3e-3, [5])


def test_equal_curves_are_both_visible():
    session = Session("02", SMALL | {"LR_WHATIF = 3e-2": "LR_WHATIF = 3e-3"})
    session.run()
    below, above = session.axes[-3].lines[:2]
    assert np.array_equal(below.get_ydata(), above.get_ydata()) and below.get_lw() >= 2 * above.get_lw()


@given(st.lists(st.integers(0, 500), max_size=130))
def test_moving_average_is_the_mean_of_the_last_50(returns):
    expected = [np.mean(returns[max(0, k - 49) : k + 1]) for k in range(len(returns))]
    np.testing.assert_allclose(kit.moving_average(returns), expected)
