"""The functions of lectures 03, 05 and 06, taken from the notebooks and held to independent answers."""

import ast

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3.common.buffers import RolloutBuffer
from torch import nn

from lectures.kit import Critics, Policies, play

from .notebooks import definitions, read

BASELINES, ACTOR_CRITIC, PPO = map(definitions, ["03", "05", "06"])
GAMMA = ACTOR_CRITIC["GAMMA"]
numbers = st.floats(-100, 100)


def row(values):
    return torch.from_numpy(np.array([values]))


@given(st.lists(numbers, min_size=1, max_size=70), st.floats(0, 1))
def test_reward_to_go_is_the_direct_sum(rewards, factor):
    direct = [sum(factor**k * reward for k, reward in enumerate(rewards[t:])) for t in range(len(rewards))]
    np.testing.assert_allclose(BASELINES["discounted_sums"](row(rewards), factor)[0], direct, atol=1e-9)


def gae(rewards, values, fell, lam):
    """`values` has one more entry than `rewards`. Two steps of padding follow the episode."""
    ended = [False] * (len(rewards) - 1) + [fell, False, False]
    padded = [row([*part, 0.0, 0.0]) for part in (rewards, values[:-1], values[1:])]
    result = ACTOR_CRITIC["advantages"](*padded, row(ended), lam)[0]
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


TRAINERS = {
    "plain": lambda seeds: BASELINES["train"](Policies(seeds), 1e-2, n_episodes=200),
    "baseline": lambda seeds: BASELINES["train"](Policies(seeds), 3e-2, 0.05, n_episodes=200),
    "reward-to-go": lambda seeds: BASELINES["train"](Policies(seeds), 1e-2, to_go=True, n_episodes=200),
    "no critic": lambda seeds: ACTOR_CRITIC["train_without_critic"](seeds, 200),
    "actor-critic": lambda seeds: ACTOR_CRITIC["train"](seeds, 200, lam=0.95)[0],
    "PPO": lambda seeds: PPO["train"](seeds, 120)[0],
    "greedy PPO": lambda seeds: PPO["train"](seeds, 80, lr=3e-2, epochs=10)[0],
}


@pytest.mark.parametrize("name", TRAINERS)
def test_a_run_does_not_change_with_its_neighbours(name):
    crowd = TRAINERS[name](range(21))
    assert TRAINERS[name]([20]).tolist() == crowd[[20]].tolist()
    assert TRAINERS[name]([7, 99, 3])[[0, 2]].tolist() == crowd[[7, 3]].tolist()


def test_lecture_06_compares_the_methods_that_were_taught():
    for options in [{}, {"baseline_step": 0.05}, {"to_go": True}]:
        taught, recalled = (
            train(Policies([1, 2]), 1e-2, n_episodes=150, **options)
            for train in [BASELINES["train"], PPO["train_reinforce"]]
        )
        assert taught.tolist() == recalled.tolist()
    one_epoch = PPO["train"]([1, 2], 150, lam=1, epochs=1)[0]
    assert one_epoch.tolist() == ACTOR_CRITIC["train"]([1, 2], 150, lam=1)[0].tolist()


@pytest.mark.parametrize(
    ("earlier", "later", "names"),
    [
        ("03", "05", "discounted_sums descend"),
        ("05", "06", "discounted_sums descend advantages train summarise"),
    ],
)
def test_helpers_come_over_unchanged(earlier, later, names):
    def functions(number):
        code = "\n".join(cell.source for cell in read(number).cells if cell.cell_type == "code")
        return {
            node.name: ast.unparse(node) for node in ast.parse(code).body if isinstance(node, ast.FunctionDef)
        }

    for name in names.split():
        assert functions(earlier)[name] == functions(later)[name]


def test_an_update_bootstraps_through_the_cap_but_not_through_a_fall():
    _, policies, _ = PPO["train"]([0], 200)
    for player, length_is_capped in [(policies, True), (Policies([0]), False)]:
        played, critics = player.play(seed=0), Critics([0])
        critics.weights.data[:] = 0
        critics.weights.data[0, -1] = 1 / (1 - GAMMA)  # the value of never falling
        ACTOR_CRITIC["update"](player, critics, torch.optim.SGD(critics.parameters(), lr=0), played, lam=0.95)
        assert (played.steps == 500) == length_is_capped
        assert (critics.weights.grad.abs().max() < 1e-9) == length_is_capped


def test_a_baseline_rescues_the_rate_that_destroys_plain_reinforce():
    plain, rescued = (BASELINES["train"](Policies(range(200, 264)), 3e-2, step) for step in [0, 0.05])
    assert np.median(plain[:, -50:].mean(1)) < 22.9
    assert np.median(rescued[:, -50:].mean(1)) >= 475


def test_ppo_solves_fresh_seeds_and_real_gymnasium():
    returns, policies, _ = PPO["train"](range(200, 232), PPO["N_EPISODES"])
    means = np.lib.stride_tricks.sliding_window_view(returns, 100, axis=1).mean(2)
    assert (means >= 475).any(1).mean() >= 0.9

    network = nn.Sequential(nn.Linear(4, 32), nn.ReLU(), nn.Linear(32, 2))
    network.load_state_dict(policies.network(0).state_dict())
    env = gym.make("CartPole-v1")
    torch.manual_seed(0)

    def sample(state):
        return torch.distributions.Categorical(logits=network(torch.tensor(state))).sample().item()

    assert np.mean([sum(play(env, sample, seed).rewards) for seed in range(5000, 5030)]) >= 475
