"""The portable arithmetic: close to the C library and to gymnasium, and the same on another computer."""

import math
import os
import subprocess
import sys

import gymnasium as gym
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lectures.kit import portable
from lectures.kit.many_seeds import maths, tasks
from lectures.kit.many_seeds.simd import LANES, load, store
from tests.helpers.notebooks import ROOT


@numba.njit
def sin_cos(x):
    return maths.sin_cos(x)


@numba.njit
def exp_log_tanh(rows):
    store(rows, 0, 0, maths.exp(load(rows, 0, 0)))
    store(rows, 1, 0, maths.log(load(rows, 1, 0)))
    store(rows, 2, 0, maths.tanh(load(rows, 2, 0)))


@given(st.floats(-1, 1) | st.floats(-1e5, 1e5))
def test_sine_and_cosine_are_within_an_ulp_or_two(x):
    np.testing.assert_array_max_ulp(sin_cos(x), (math.sin(x), math.cos(x)), 2)


@pytest.mark.parametrize("reach", [1e-9, 0.5, 5, 690])
def test_exp_log_and_tanh(reach):
    for x in np.random.default_rng(0).uniform(-reach, reach, (100, LANES)):
        rows = np.array([x, np.exp(x), x])
        exp_log_tanh(rows)
        np.testing.assert_array_max_ulp(rows[:2], [np.exp(x), np.log(np.exp(x))], 4)
        np.testing.assert_allclose(rows[2], np.tanh(x), rtol=0, atol=5e-16)


def registered(task):
    """gymnasium's newest id for the class that a task stands for."""
    entry_point = f"{task.ENVIRONMENT.__module__}:{task.ENVIRONMENT.__name__}"
    return max(name for name, spec in gym.registry.items() if spec.entry_point == entry_point)


ROUNDINGS = {"CartPole-v1": 2, "Pendulum-v1": 2}  # in ulps, where the order of operations is gymnasium's


@pytest.mark.parametrize(
    ("name", "constants"),
    [
        *((registered(task), {}) for task in tasks.MODULES),
        ("CartPole-v1", {"length": 1.3, "gravity": 3.0, "tau": 0.03, "force_mag": 4, "x_threshold": 0.1}),
        ("CartPole-v1", {"kinematics_integrator": "semi-implicit", "_sutton_barto_reward": True}),
        ("Pendulum-v1", {"g": 3.7, "l": 1.3, "m": 0.7, "max_speed": 3, "max_torque": 1.5, "dt": 0.1}),
        ("Acrobot-v1", {"LINK_MASS_1": 0.2, "LINK_MASS_2": 0.3, "LINK_MOI": 0.2, "MAX_VEL_2": 5, "dt": 0.1}),
        ("Acrobot-v1", {"LINK_LENGTH_1": 1.3, "LINK_COM_POS_1": 0.4, "LINK_COM_POS_2": 0.7}),
        ("Acrobot-v1", {"book_or_nips": "nips"}),
    ],
)
def test_each_step_of_every_compiled_task_is_gymnasium_s(name, constants):
    ours, theirs = portable(gym.make(name)), gym.make(name)
    for env in [ours, theirs]:
        vars(env.unwrapped).update(constants)
    theirs.action_space.seed(0)
    for seed in [0, *[None] * 6]:
        np.testing.assert_allclose(ours.reset(seed=seed)[0], theirs.reset(seed=seed)[0], rtol=2e-7)
        done = False
        while not done:
            theirs.unwrapped.state = before = ours.unwrapped.state.copy()
            action = theirs.action_space.sample()
            (seen, reward, *flags, _), (wanted, paid, *wanted_flags, _) = (
                ours.step(action),
                theirs.step(action),
            )
            ulp = np.spacing(np.abs([*before, *theirs.unwrapped.state]).max())
            assert (
                np.abs(ours.unwrapped.state - theirs.unwrapped.state).max() <= ROUNDINGS.get(name, 100) * ulp
            )
            np.testing.assert_allclose([*seen, reward], [*wanted, paid], rtol=2e-7, atol=1e-12)
            assert flags == wanted_flags
            done = any(flags)


FINGERPRINTS = """
import zlib, gymnasium as gym, numpy as np
from lectures import kit

def fingerprint(env):
    starts, ends = [], []
    env.action_space.seed(0)
    for seed in range(50):
        env.reset(seed=seed)
        starts.append(env.unwrapped.state.copy())
        env.unwrapped.state = np.full_like(starts[0], seed / 1000)
        for _ in range(6):
            env.step(1 if env.action_space.shape == () else np.float32([0.7]))
        ends.append(env.unwrapped.state.copy())
    print(zlib.crc32(np.array(starts)), zlib.crc32(np.array(ends)))

for name in ["CartPole-v1", "Pendulum-v1"]:
    fingerprint(gym.make(name))
    fingerprint(kit.portable(gym.make(name)))
    policies = kit.Policies(range(4), (32, 32), "tanh", name)
    optimizer = kit.Adam(policies.parameters(), 0.03)
    for k in range(30):
        episodes = policies.play(k, own_starts=True)
        optimizer.zero_grad()
        (-episodes.returns(0.9) @ policies.log_prob(episodes).sum(1)).backward()
        optimizer.step()
    print(zlib.crc32(policies.weights.detach().numpy()))
"""


@pytest.mark.elsewhere
def test_another_computer_moves_gymnasium_s_bits_and_none_of_ours(another_computer):
    here, there = (
        subprocess.check_output(
            [sys.executable, "-c", FINGERPRINTS], env=os.environ | extra, cwd=ROOT
        ).split()
        for extra in [{}, another_computer]
    )
    moved = np.not_equal(here, there).reshape(2, 5)
    assert not moved[:, 2:].any()
    assert moved[:, :2].all() or "LD_PRELOAD" not in another_computer
