"""Lecture 09's model and estimators against independent answers, and its conclusions on other seeds."""

import itertools

import numpy as np
import pytest
import torch
from scipy import stats
from torch import nn

from tests.helpers.claims import beats
from tests.helpers.notebooks import Session, definitions

pytestmark = pytest.mark.lecture(9)


@pytest.fixture(scope="module")
def untrained():
    return definitions("09")


@pytest.fixture(scope="module")
def lecture():
    """Its definitions, its pretrained models and its reward models, on other seeds."""
    session = Session("09", {"SEEDS = range(8)": "SEEDS = range(200, 208)"})
    experiments = ["CHARGE_WHATIF", "rlhf(beta) for", "show(hacked)", "passing(", "scores = {"]
    session.run([cell for cell in session.cells if not any(text in cell.source for text in experiments)])
    return session.names


def test_attention_is_torch_s(untrained):
    queries, keys, values = torch.randn(3, 2, 7, 32, generator=torch.Generator().manual_seed(0))
    heads = (x.view(2, 7, 4, 8).transpose(1, 2) for x in (queries, keys, values))
    theirs = nn.functional.scaled_dot_product_attention(*heads, is_causal=True).transpose(1, 2).flatten(2)
    torch.testing.assert_close(
        untrained["attend"](queries, keys, values, torch.ones(7, 7).triu(1) > 0), theirs
    )


def test_a_run_does_not_change_with_its_neighbours_or_touch_torch_s_settings(untrained):
    before = torch.get_rng_state()
    alone, together = (untrained["pretrain"](seeds, steps=5) for seeds in [[7], [3, 7]])
    assert all(
        torch.equal(a[0], b[1]) for a, b in zip(alone.parameters(), together.parameters(), strict=True)
    )
    assert torch.equal(torch.get_rng_state(), before) and torch.get_default_dtype() == torch.float32


def test_answers_are_drawn_with_the_probabilities_that_are_trained(untrained):
    models, prompt = untrained["pretrain"]([0], steps=60), torch.tensor([3, 1, 3, 4])
    answers = untrained["sample"](models, prompt.expand(1, 10_000, 4))[0]
    kinds, counts = answers.unique(dim=0, return_counts=True)
    expected = (
        10_000 * untrained["log_prob"](models, prompt.expand(1, len(kinds), 4), kinds[None])[0].exp().detach()
    )
    common = expected > 10
    pooled = [[*x[common], 10_000 - x[common].sum()] for x in (counts.double(), expected)]
    assert common.sum() >= 5 and stats.chisquare(*pooled).pvalue > 0.001


@pytest.mark.parametrize(
    ("answer", "paid"),
    [("1 .", 1), ("2 .", 0), ("think 0 0 0 1 .", 1), ("1 1 1 1 1 1", 0), (".", 0), ("1 think .", 0)],
)
def test_the_checker_reads_only_the_last_digit_of_a_finished_answer(untrained, answer, paid):
    tokens = [untrained["TOKENS"].index(token) for token in [*answer.split(), *"....."][:6]]
    assert untrained["is_right"](torch.tensor([3, 1, 3, 4]), torch.tensor(tokens)) == paid


def test_rloo_is_the_group_s_baseline_times_eight_sevenths():
    rewards = np.random.default_rng(0).normal(size=8)
    leaving_out = [reward - np.delete(rewards, n).mean() for n, reward in enumerate(rewards)]
    np.testing.assert_allclose(leaving_out, 8 / 7 * (rewards - rewards.mean()))


def test_the_directions_of_the_two_kl_terms():
    logits = torch.tensor([0.3, -1.0, 0.8], requires_grad=True)
    now, before = logits.log_softmax(0), torch.tensor([0.2, 0.5, 0.3]).log()
    chances, d = now.exp().detach(), before - now

    def slope(value):
        return torch.autograd.grad(value, logits, retain_graph=True)[0]

    from_now, from_before = now.exp() @ (now - before), before.exp() @ (before - now)
    in_reward, in_loss = chances @ ((now - before).detach() * now), chances @ (d.exp() - d - 1)
    torch.testing.assert_close([slope(in_reward), in_loss], [slope(from_now), from_now])
    torch.testing.assert_close(slope(in_loss), slope(from_before))
    assert not torch.allclose(slope(from_now), slope(from_before), atol=0.01)


@pytest.mark.parametrize(("n", "right", "k"), [(6, 2, 3), (5, 0, 2), (5, 4, 2), (4, 1, 4)])
def test_pass_at_k_counts_the_subsets(untrained, n, right, k):
    subsets = [min(subset) < right for subset in itertools.combinations(range(n), k)]
    assert untrained["pass_at_k"](n, right, k) == pytest.approx(np.mean(subsets))


def after_grpo(lecture, reward):
    return lecture["accuracy"](lecture["grpo"](lecture["pretrained"].copy(), reward)[-1])


@pytest.mark.elsewhere
def test_grpo_selects_the_working_and_a_charge_stops_it(lecture):
    accuracy, pretrained, trained = lecture["accuracy"], lecture["pretrained"], lecture["history"][-1]
    assert beats(accuracy(trained), accuracy(pretrained, temperature=0.3))
    assert beats(accuracy(trained), accuracy(pretrained))
    forced = accuracy(pretrained, start=[lecture["THINK"]])
    assert min(np.median(forced), np.median(accuracy(trained))) > 90 and not beats(accuracy(trained), forced)
    charged = after_grpo(lecture, lambda *exam: lecture["is_right"](*exam) - 0.3 * lecture["length"](*exam))
    assert beats(accuracy(trained), charged)


@pytest.mark.elsewhere
def test_the_answer_follows_a_changed_running_sum(lecture):
    prompts = lecture["HELD_OUT"].expand(8, -1, -1)
    begun = lecture["worked"](prompts)[..., :4]
    begun[..., 3] = (begun[..., 3] + 1) % 5
    answers = lecture["sample"](lecture["history"][-1].copy(), torch.cat([prompts, begun], -1))
    assert (answers[..., 4] == (prompts.sum(-1) + 1) % 5).double().mean(1).median() > 0.9


@pytest.mark.elsewhere
def test_five_times_the_pretraining_teaches_it_to_blurt(lecture):
    prompts, answers = lecture["examine"](lecture["pretrain"](range(200, 206), steps=3000))
    blurts = answers[..., 0] != lecture["THINK"]
    assert ((lecture["is_right"](prompts, answers) * blurts).sum(1) / blurts.sum(1)).median() > 0.7


@pytest.mark.elsewhere
def test_with_no_baseline_it_learns_until_the_reward_is_shifted(lecture, monkeypatch):
    def shifted(*exam):
        return lecture["is_right"](*exam) + 5

    with_baseline = after_grpo(lecture, shifted)
    monkeypatch.setitem(lecture, "group_advantages", lambda rewards: rewards)
    assert beats(after_grpo(lecture, lecture["is_right"]), lecture["accuracy"](lecture["pretrained"]))
    assert beats(with_baseline, after_grpo(lecture, shifted))


@pytest.mark.elsewhere
def test_the_reward_model_is_hacked_unless_the_kl_term_guards_it(lecture):
    hacked, guarded = (lecture["rlhf"](beta)[-1] for beta in [0, 0.3])
    paid = [
        lecture["reward_model"](*lecture["examine"](models)).mean(1).numpy() for models in [hacked, guarded]
    ]
    prompts, answers = lecture["examine"](hacked)
    last_digits = torch.where(answers < 5, torch.arange(6), 0).amax(-1, keepdim=True)
    assert (answers.gather(-1, last_digits)[..., 0] == prompts.sum(-1) % 5).double().mean(1).median() < 0.3
    assert beats(*paid) and beats(lecture["accuracy"](guarded), lecture["accuracy"](hacked))
