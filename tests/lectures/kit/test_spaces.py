"""`Policies` on a student's own environment: it learns, or it says in one line why it cannot."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Sequence
from torch.distributions import Normal

from lectures.kit import Policies, portable
from lectures.kit.errors import OneLine

SIGNS, TWO = (Box(-1, 1), np.float32([[-1], [1]])), (Discrete(2), [0, 1])


class Copycat(gym.Env):
    """Shows one of two sights, and pays 1 for the matching action: 0 for the other one, and less beyond."""

    def __init__(self, observations, actions):
        (self.observation_space, self.sights), (self.action_space, self.answers) = observations, actions

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.coin = self.np_random.integers(2)
        return self.sights[self.coin], {}

    def step(self, action):
        assert self.action_space.contains(action)
        miss = np.abs(action - self.answers[self.coin]).mean() / np.ptp(self.answers, axis=0).mean()
        return self.sights[self.coin], 1 - miss, True, False, {}


def box(low, high, answers=None, shape=(1,)):
    answers = answers or [0.75 * low + 0.25 * high, 0.25 * low + 0.75 * high]
    return Box(low, high, shape), [np.full(shape, answer, np.float32) for answer in answers]


def learned(env):
    policies = Policies([0], env=env)
    optimizer = torch.optim.Adam(policies.parameters(), 0.02)
    for k in range(200):
        episodes = policies.play(k, episodes=8)
        G = episodes.returns()
        optimizer.zero_grad()
        (-(G - G.mean()) * policies.log_prob(episodes)[..., 0]).sum().backward()
        optimizer.step()
    return policies.play(1000, episodes=100).returns().mean()


LEARNABLE = pytest.mark.parametrize(
    ("observations", "actions"),
    [
        (SIGNS, TWO),
        (SIGNS, (Discrete(3, start=-1), [-1, 1])),
        *(
            (SIGNS, box(low, high))
            for low, high in [(-1, 1), (18, 24), (0, 1000), (-1e-4, 1e-4), (-501, -500)]
        ),
        (SIGNS, box(18, 24, shape=(2, 2))),
        (SIGNS, box(18, np.inf, [19, 22])),
        (SIGNS, box(-np.inf, np.inf, [-1, 2])),
        (TWO, TWO),
        ((MultiDiscrete([2, 3]), np.array([[0, 2], [1, 2]])), TWO),
        ((Dict(a=Discrete(2), b=MultiBinary(1)), [{"a": a, "b": np.int8([1])} for a in [0, 1]]), TWO),
        (box(-1e4, 1e4, [-1, 1]), TWO),
        (box(0, 10), TWO),
        (box(-0.3, 0.3), TWO),
    ],
    ids=lambda pair: str(pair[0]),
)


@LEARNABLE
def test_an_untrained_policy_tells_the_sights_apart_and_tries_both_answers(observations, actions):
    episodes = Policies([0], env=Copycat(observations, actions)).play(0, episodes=200)
    sights, which = episodes.states.flatten(0, 2).unique(dim=0, return_inverse=True)
    assert len(sights) == 2 and sights.abs().max() < 10 and (sights[0] - sights[1]).abs().max() > 0.25
    assert all(episodes.returns()[0, which == sight].max() > 0.7 for sight in range(2))


@pytest.mark.elsewhere
@LEARNABLE
def test_it_learns(observations, actions):
    assert learned(Copycat(observations, actions)) > 0.7  # ignoring the sight earns 0.5 at most


@pytest.mark.parametrize(
    "sights", [box(0, 1000), box(0, 1e-3), box(-0.1, 0.1), box(18, 24), box(-np.inf, np.inf, [0, 500])]
)
def test_observations_of_an_odd_size_are_refused_and_the_advice_works(sights):
    with pytest.raises(OneLine, match="RescaleObservation or NormalizeObservation"):
        learned(Copycat(sights, TWO))
    if sights[0].is_bounded():
        rescaled = gym.wrappers.RescaleObservation(Copycat(sights, TWO), np.float32(-1), np.float32(1))
        assert Policies([0], env=rescaled).play(0, episodes=20).states.unique().tolist() == pytest.approx(
            [-0.5, 0.5]
        )


@pytest.mark.parametrize(
    ("observations", "actions", "cause"),
    [
        (SIGNS, (MultiDiscrete([2, 2]), None), "knows Discrete"),
        (SIGNS, (Box(0, 5, dtype=int), None), "Box of floats"),
        (SIGNS, box(1e6, 1e6 + 1), "too fine"),
        ((Sequence(Discrete(2)), None), TWO, "row of numbers"),
        (box(-1, 1, [np.nan, np.nan]), TWO, "an observation that is nan"),
        (SIGNS, (Discrete(2), [np.nan, 1]), "a reward that is nan"),
    ],
)
def test_what_it_cannot_do_is_named(observations, actions, cause):
    with pytest.raises(OneLine, match=cause):
        learned(Copycat(observations, actions))


def test_discrete_actions_are_the_ones_taken():
    episodes = Policies([0], env=Copycat(SIGNS, (Discrete(3, start=-1), [-1, 1]))).play(0, episodes=50)
    assert episodes.actions.unique().tolist() == [-1, 0, 1]


def test_a_gaussian_is_in_the_environment_s_units_throughout():
    policies = Policies([0], env=Copycat(SIGNS, box(18, 24)))
    episodes = policies.play(0, episodes=400)
    pi = Normal(policies.network(0)(episodes.states), policies.log_sigma.exp())
    assert pi.scale.mean().item() == pytest.approx(3) and abs(episodes.actions.mean() - 21) < 1.5
    torch.testing.assert_close(
        policies.log_prob(episodes), pi.log_prob(episodes.actions)[..., 0], atol=1e-5, rtol=0
    )


@pytest.mark.parametrize("bound", [2, 5])
def test_a_stronger_motor_is_clipped_alike_with_and_without_a_wrapper(bound):
    env = gym.make("Pendulum-v1")
    env.unwrapped.max_torque, env.unwrapped.action_space = 5, Box(-bound, bound)
    compiled, stepped = (Policies([0], env=e).play(0).returns() for e in [env, gym.Wrapper(portable(env))])
    assert compiled == stepped
