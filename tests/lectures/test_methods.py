"""The functions of lectures 03 to 07, taken from the notebooks and held to independent answers."""

import ast
import inspect
import re

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from stable_baselines3.common.buffers import RolloutBuffer

from lectures import kit
from lectures.kit import Critics, Policies, explained, intervals, play
from lectures.kit.plots.tables import Table
from tests.helpers.notebooks import definitions, read

BASELINES, ACTOR_CRITIC, PPO, SWING_UP = map(definitions, ["03", "05", "06", "07"])
GAMMA = ACTOR_CRITIC["GAMMA"]
numbers = st.floats(-100, 100)


def row(values):
    return torch.from_numpy(np.array([values]))


@given(st.lists(numbers, min_size=1, max_size=70), st.floats(0, 1))
def test_reward_to_go_is_the_direct_sum(rewards, factor):
    direct = [sum(factor**k * reward for k, reward in enumerate(rewards[t:])) for t in range(len(rewards))]
    np.testing.assert_allclose(kit.discounted_sums(row(rewards), factor)[0], direct, atol=1e-9)
    quick = kit.discounted_sums(row(rewards), BASELINES["GAMMA"])[0]
    np.testing.assert_allclose(BASELINES["rewards_to_go"](rewards), quick, atol=1e-9)


def gae(rewards, values, fell, lam):
    """`values` has one more entry than `rewards`. Two steps of padding follow the episode."""
    ended = [False] * (len(rewards) - 1) + [fell, False, False]
    padded = [row([*part, 0.0, 0.0]) for part in (rewards, values[:-1], values[1:])]
    result = ACTOR_CRITIC["advantages"](*padded, row(ended), GAMMA, lam)[0]
    assert not result[-2:].any()
    return result[:-2].numpy()


episodes = st.lists(st.tuples(numbers, numbers), min_size=2, max_size=40).map(np.transpose)


@given(episodes, st.booleans())
def test_the_two_ends_of_gae(episode, fell):
    rewards, values = episode[0, :-1], episode[1]
    future = 0.0 if fell else values[-1]
    td_errors = rewards + GAMMA * np.append(values[1:-1], future) - values[:-1]
    returns = [np.polyval([*rewards[t:], future][::-1], GAMMA) for t in range(len(rewards))]
    np.testing.assert_allclose(gae(rewards, values, fell, 0), td_errors, atol=1e-9)
    np.testing.assert_allclose(gae(rewards, values, fell, 1), returns - values[:-1], atol=1e-9)


@given(episodes, st.booleans(), st.floats(0, 1))
def test_gae_is_stable_baselines(episode, fell, lam):
    rewards, values = episode[0, :-1], episode[1]
    spaces = gym.spaces.Box(-1, 1, (1,)), gym.spaces.Discrete(2)
    buffer = RolloutBuffer(len(rewards), *spaces, device="cpu", gae_lambda=lam, gamma=GAMMA)
    buffer.rewards[:, 0], buffer.values[:, 0] = rewards, values[:-1]
    buffer.compute_returns_and_advantage(torch.tensor(values[-1:]), np.array([fell]))
    np.testing.assert_allclose(gae(rewards, values, fell, lam), buffer.advantages[:, 0], atol=2e-3)


@pytest.mark.parametrize(
    ("ratio", "advantage", "slope"),
    [(0.7, 2, 2), (1.0, 2, 2), (1.19, 2, 2), (1.21, 2, 0), (0.79, -2, 0), (0.81, -2, -2), (1.3, -2, -2)],
)
def test_the_clipped_gradient_on_both_sides(ratio, advantage, slope):
    ratio = torch.tensor(ratio, requires_grad=True)
    PPO["clipped_objective"](ratio, advantage, 0.2).backward()
    assert ratio.grad == slope


def trained(lecture, seeds, **settings):
    lecture["SEEDS"] = seeds
    return lecture["train"](**settings)


TRAINERS = {
    "baseline": lambda seeds: BASELINES["with_baseline"](Policies(seeds), 3e-2, n_episodes=100),
    "reward-to-go": lambda seeds: BASELINES["with_rewards_to_go"](Policies(seeds), 1e-2, n_episodes=100),
    "actor-critic": lambda seeds: trained(ACTOR_CRITIC, seeds, n_episodes=60),
    "PPO": lambda seeds: trained(PPO, seeds, n_episodes=30),
    "swing-up": lambda seeds: trained(SWING_UP, seeds, updates=4),
    "by time": lambda seeds: trained(SWING_UP, seeds, judge=SWING_UP["by_time"], updates=4),
}


@pytest.mark.parametrize("name", TRAINERS)
def test_a_run_does_not_change_with_its_neighbours(name):
    crowd = TRAINERS[name](range(21))
    assert TRAINERS[name]([7, 99, 20])[[0, 2]].tolist() == crowd[[7, 20]].tolist()


def test_one_epoch_of_ppo_is_lecture_05():
    one_epoch = trained(PPO, [1, 2], lr=3e-2, epochs=1)
    assert one_epoch.tolist() == trained(ACTOR_CRITIC, [1, 2], n_episodes=100).tolist()


def test_only_dropping_the_discount_biases_the_gradient():
    """Over all eight trajectories of a task with three steps, against autograd."""
    theta = torch.tensor([0.3, -0.5, 0.8], dtype=torch.float64, requires_grad=True)
    pushes = torch.cartesian_prod(*[torch.tensor([0.0, 1.0]).double()] * 3)
    chances = torch.where(pushes == 1, theta.sigmoid(), 1 - theta.sigmoid()).prod(1)
    G_t, scores = kit.discounted_sums(1 + pushes.cumsum(1), 0.5), pushes - theta.sigmoid()
    (exact,) = torch.autograd.grad(chances @ G_t[:, 0], theta)
    weights = [G_t[:, :1], G_t[:, :1] - 3, 0.5 ** torch.arange(3) * G_t, G_t]
    assert [torch.allclose(chances @ (w * scores), exact) for w in weights] == [True, True, True, False]


def test_the_imported_helpers_are_the_ones_that_the_lectures_show():
    def functions(source):
        nodes = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
        return {
            node.name: ([a.arg for a in node.args.args], list(map(ast.unparse, node.body))) for node in nodes
        }

    cells = [cell for number in ["03", "05", "06"] for cell in read(number).cells if cell.cell_type == "code"]
    shown, imported = (
        functions("\n".join(cell.source for cell in cells)),
        functions(inspect.getsource(explained)),
    )
    assert imported and imported == {name: shown[name] for name in imported}


@given(st.integers(1, 300), st.floats(0, 1))
def test_the_intervals_are_scipy_s(seeds, share):
    exact = stats.binomtest(count := round(share * seeds), seeds).proportion_ci()
    assert intervals.count_interval(count, seeds) == (round(seeds * exact.low), round(seeds * exact.high))
    values = np.random.default_rng(seeds).normal(size=seeds + 5)
    assert intervals.median_interval(values)[::2] == tuple(stats.quantile_test(values).confidence_interval())


@pytest.mark.parametrize("seeds", [8, 16, 32, 64])
@pytest.mark.parametrize("shared", [0, 5])
def test_a_difference_s_interval_covers_the_truth(seeds, shared):
    """Skewed results that differ by 3 and by noise, with and without luck that the seeds share."""
    rng, covered = np.random.default_rng(seeds), []
    for _ in range(400):
        luck, (ours, theirs) = shared * rng.normal(size=seeds), rng.lognormal(size=(2, seeds))
        text = kit.difference_of(luck + ours + 3, luck + theirs, digits=6)
        low, high = map(float, re.search(r"\((\S+) to (\S+)\)", text).groups())
        covered.append(low <= 3 <= high)
        assert ("we cannot tell" in text) == (low <= 0 <= high)
    assert stats.binomtest(sum(covered), 400, 0.95, alternative="less").pvalue > 0.01 and not all(covered)


def test_a_race_keeps_each_method_s_best_rate_and_a_table_reads_the_difference(capsys):
    seeds = np.arange(8.0)[:, None] * np.ones(60)
    best = kit.race({"slow": lambda lr: seeds - lr, "<fast>": lambda lr: seeds + lr}, [1, 2])
    kit.compare(best)
    assert list(best) == ["slow at 1", "<fast> at 2"] and "+3.0 (+3.0 to +3.0)" in capsys.readouterr().out
    assert "<fast>" not in Table([""], [["<fast>"]])._repr_html_()


@pytest.mark.parametrize(("peak", "edge"), [(1, True), (2, False), (3, True)])
def test_a_race_says_when_the_best_rate_is_at_the_edge(peak, edge, capsys):
    kit.race({"mine": lambda lr: np.full((6, 9), -abs(lr - peak))}, [2, 3, 1])
    assert ("the edge of the range" in capsys.readouterr().out) == edge


def test_an_update_bootstraps_through_the_cap_but_not_through_a_fall():
    PPO["ppo"](policies := Policies([0]), Critics([0]), n_episodes=200)
    for player, length_is_capped in [(policies, True), (Policies([0]), False)]:
        played, critics = player.play(seed=0), Critics([0])
        critics.weights.data[:] = 0
        critics.weights.data[0, -1] = 1 / (1 - GAMMA)  # the value of never falling
        A, _ = ACTOR_CRITIC["judge"](critics, played, GAMMA, lam=0.95)
        assert (played.steps == 500) == length_is_capped
        assert (A.abs().max() < 1e-9) == length_is_capped


@pytest.mark.elsewhere
def test_a_swing_up_policy_from_fresh_seeds_works_in_gymnasium():
    SWING_UP["SEEDS"] = range(200, 204)
    policies, critics = SWING_UP["new_networks"]()
    finals = SWING_UP["ppo"](policies, critics)[:, -50:].mean(1)
    network = policies.network(int(finals.argmax()))
    env = gym.make("Pendulum-v1")
    episodes = [
        play(env, lambda state: network(torch.tensor(state)).detach().numpy(), seed) for seed in range(100)
    ]
    assert np.mean([sum(episode.rewards) for episode in episodes]) >= -200
