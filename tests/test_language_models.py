"""Lecture 09's model and estimators, held to independent answers."""

import itertools

import numpy as np
import pytest
import torch
from scipy import stats

from .notebooks import Session


@pytest.fixture(scope="module")
def lecture():
    session = Session("09", {"SEEDS = range(8)": "SEEDS = range(2)", "range(400)": "range(40)"})
    session.run(
        [cell for cell in session.cells if "race(" not in cell.source and "compare(" not in cell.source][:-1]
    )
    yield session.names
    torch.set_default_dtype(torch.float32)


def test_answers_are_drawn_with_the_probabilities_that_are_trained(lecture):
    models, prompts = lecture["pretrained"], torch.tensor([5, 1, 3]).expand(2, 20_000, 3)
    chances = lecture["log_prob"](models, prompts[:, :512], lecture["EVERY"]).sum(-1).exp().detach()
    torch.testing.assert_close(chances.sum(1), torch.ones(2))  # it would not, if a token saw its future
    counts = np.bincount(lecture["answer"](models, prompts)[0] @ torch.tensor([64, 8, 1]), minlength=512)
    assert (
        stats.chisquare(counts.reshape(64, 8).sum(1), 20_000 * chances[0].view(64, 8).sum(1)).pvalue > 0.001
    )


def test_rloo_leaves_each_answer_out(lecture):
    rewards = np.array([3.0, 0, 1, 7])
    expected = [reward - np.delete(rewards, n).mean() for n, reward in enumerate(rewards)]
    np.testing.assert_allclose(lecture["advantage"](torch.tensor(rewards), "RLOO"), expected)


@pytest.mark.parametrize(("n", "right", "k"), [(6, 2, 3), (5, 0, 2), (5, 4, 2), (4, 1, 4)])
def test_pass_at_k_counts_the_subsets(lecture, n, right, k):
    subsets = [min(subset) < right for subset in itertools.combinations(range(n), k)]
    assert lecture["pass_at_k"](n, right, k) == pytest.approx(np.mean(subsets))
