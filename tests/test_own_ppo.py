"""Lecture 08's PPO stands alone, and computes what stable-baselines3 does."""

import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger

from .notebooks import takeaway

OURS = {}
exec(takeaway(), OURS)


def test_the_pasted_file_trains_on_any_task_without_the_course(tmp_path):
    use = """
import sys
torch.set_num_threads(1)
for name in "CartPole-v1 Acrobot-v1 FrozenLake-v1 Blackjack-v1 Pendulum-v1 MountainCarContinuous-v0".split():
    agent, returns, log = ppo(make_envs(name, 2), seed=0, updates=2)
    assert np.isfinite([list(row.values())[:3] for row in log]).all(), name
assert np.mean(ppo(make_envs("CartPole-v1", 32), seed=100, updates=50)[1][-100:]) >= 475
assert not {"lectures", "throw_sim", "classroom"} & sys.modules.keys()"""
    (tmp_path / "mine.py").write_text(takeaway() + use, encoding="utf-8")
    subprocess.run([sys.executable, "mine.py"], cwd=tmp_path, check=True)


@pytest.fixture(params=["CartPole-v1", "Pendulum-v1"])
def theirs(request):
    """stable-baselines3 after one rollout, with a record of what the environment really did."""
    steps = []

    class Recorded(gym.Wrapper):
        def step(self, action):
            steps.append(result := self.env.step(action))
            return result

    env = Recorded(gym.make(request.param, max_episode_steps=17))
    model = PPO(
        "MlpPolicy", env, n_steps=200, batch_size=200, n_epochs=1, ent_coef=0.05, seed=0, device="cpu"
    )
    model.set_logger(Logger(None, []))
    model.train, train = lambda: None, model.train
    model.learn(200)
    model.train = train
    return model, [torch.tensor(np.array(column)) for column in list(zip(*steps, strict=True))[:4]]


def test_the_advantages_are_stable_baselines(theirs):
    model, (next_states, rewards, terminated, truncated) = theirs
    assert truncated.any() and (terminated.any() or model.action_space.shape)
    values, next_values = torch.tensor(model.rollout_buffer.values), model.policy.predict_values(next_states)
    ours = OURS["estimate_advantages"](
        rewards[:, None], values, next_values, terminated[:, None], truncated[:, None], 0.99, 0.95
    )
    np.testing.assert_allclose(ours, model.rollout_buffer.advantages, rtol=1e-4, atol=1e-4)


def test_the_loss_is_stable_baselines(theirs):
    model = theirs[0]
    model.rollout_buffer.log_probs += np.linspace(-0.5, 0.5, 200, dtype=np.float32)[
        :, None
    ]  # so that the clip acts
    batch = next(model.rollout_buffer.get())
    actions = batch.actions if model.action_space.shape else batch.actions.long().flatten()
    values, log_probs, entropies = model.policy.evaluate_actions(batch.observations, actions)
    A = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
    ours = OURS["ppo_loss"](log_probs, batch.old_log_prob, A, values, batch.returns, entropies, 0.2, 0.05)
    model.train()
    logged = model.logger.name_to_value
    assert logged["train/clip_fraction"] > 0.3 and ours.item() == pytest.approx(
        logged["train/loss"], rel=1e-5
    )


def test_only_real_steps_are_learned_from():
    envs, finished = OURS["make_envs"]("CartPole-v1", 3), []
    _, _, _, rewards, terminated, _, real = next(
        OURS["rollouts"](envs, OURS["Agent"](envs), 0, 100, finished)
    )
    assert torch.equal(real, rewards == 1) and len(finished) == terminated.sum() > 3
