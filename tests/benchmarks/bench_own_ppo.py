"""Lecture 08's PPO against stable-baselines3 with RL Baselines3 Zoo's tuned settings, on one core.

Each is timed until the mean of its last 100 training episodes reaches the goal.
"""

import statistics
import time

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

from ..helpers.notebooks import definitions, takeaway
from .report import Result, speed_up

SEEDS, PEER_SEEDS = range(300, 308), range(300, 303)  # ours was tuned on 1000 to 1011
GOALS = {"CartPole-v1": 475, "Pendulum-v1": -200}
LECTURE = definitions("08")
ZOO = {
    "CartPole-v1": (
        8,
        {"n_steps": 32, "batch_size": 256, "gae_lambda": 0.8, "gamma": 0.98, "n_epochs": 20}
        | {"learning_rate": lambda left: 1e-3 * left, "clip_range": lambda left: 0.2 * left},
    ),
    "Pendulum-v1": (
        4,
        {"n_steps": 1024, "gamma": 0.9, "learning_rate": 1e-3, "use_sde": True, "sde_sample_freq": 4},
    ),
}


class Stopwatch:
    """Notes when the returns first reach the goal."""

    def __init__(self, goal):
        self.goal, self.began, self.seconds = goal, time.perf_counter(), None

    def look(self, returns):
        if self.seconds is None and len(returns) >= 100 and np.mean(returns[-100:]) >= self.goal:
            self.seconds = time.perf_counter() - self.began


def ours(name, seed):
    code, watch = {}, Stopwatch(GOALS[name])
    exec(takeaway(), code)
    rollouts, settings = code["rollouts"], LECTURE["USUAL"] | LECTURE["TASKS"][name]
    count = settings.pop("count")

    def watched(*arguments):
        for rollout in rollouts(*arguments):
            watch.look(arguments[-1])
            yield rollout

    code["rollouts"] = watched
    code["ppo"](code["make_envs"](name, count), seed, **settings)
    return watch.seconds or np.inf


def theirs(name, seed):
    """If it never gets there within the Zoo's 100,000 steps, their time stands in."""
    watch, (count, settings) = Stopwatch(GOALS[name]), ZOO[name]

    class Watched(BaseCallback):
        def _on_step(self):
            if self.locals["dones"].any():
                watch.look([episode["r"] for episode in self.model.ep_info_buffer])
            return watch.seconds is None

    PPO("MlpPolicy", make_vec_env(name, count), seed=seed, device="cpu", **settings).learn(100_000, Watched())
    return watch.seconds or time.perf_counter() - watch.began, watch.seconds is not None


def run():
    torch.set_num_threads(1)
    for name, goal in GOALS.items():
        times = [ours(name, seed) for seed in SEEDS]
        reached = int(np.isfinite(times).sum())
        yield Result(f"08's PPO reaches {goal} on {name}", f"{reached} of 8 seeds", "7", reached >= 7)
        peer, got_there = zip(*(theirs(name, seed) for seed in PEER_SEEDS), strict=True)
        what = f"its time to that, against stable-baselines3 ({sum(got_there)} of 3 got there)"
        yield speed_up(what, statistics.median(times), statistics.median(peer), 3)
