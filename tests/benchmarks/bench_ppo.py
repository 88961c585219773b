"""Time until one run's mean over 100 episodes reaches 475: lecture 06 against stable-baselines3."""

import statistics
import time

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback

from lectures.kit import moving_average

from ..helpers import notebooks
from .report import Result, seconds, speed_up

SEEDS = [300, 301, 302]


class UntilSolved(BaseCallback):
    def _on_step(self):
        if not self.locals["dones"][0]:
            return True
        returns = self.training_env.envs[0].get_episode_rewards()
        return len(returns) < 100 or np.mean(returns[-100:]) < 475


def theirs(seed):
    model, began = PPO("MlpPolicy", "CartPole-v1", seed=seed, device="cpu"), time.perf_counter()
    model.learn(500_000, callback=UntilSolved())
    assert model.num_timesteps < 500_000
    return time.perf_counter() - began, model.num_timesteps


def ours(seed, lecture):
    """A run repeats exactly, so find the episode on which it gets there, then time a run of that length."""
    lecture["SEEDS"] = [seed]
    returns = lecture["train"](n_episodes=1000)[0]
    episodes = 100 + np.flatnonzero(moving_average(returns, 100)[99:] >= 475)[0]
    return seconds(lambda: lecture["train"](n_episodes=int(episodes)), 3), int(returns[:episodes].sum())


def run():
    torch.set_num_threads(1)
    lecture = notebooks.definitions("06")
    (our_s, our_steps), (their_s, their_steps) = (
        map(statistics.median, zip(*runs, strict=True))
        for runs in ([ours(seed, lecture) for seed in SEEDS], [theirs(seed) for seed in SEEDS])
    )
    yield speed_up("PPO to 475 against stable-baselines3", our_s, their_s, 20)
    yield Result("environment steps to 475", f"{our_steps:,} against {their_steps:,}")
