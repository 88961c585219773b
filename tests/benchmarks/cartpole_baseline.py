"""The yardstick for every CartPole ratio: REINFORCE as it is usually first written."""

import functools
import time

import gymnasium as gym
import torch
from torch import nn

from ..helpers.notebooks import definitions


@functools.cache
def baseline():
    """Seconds and returns of 02's run, with a Categorical and a log_prob at every step under autograd."""
    torch.set_num_threads(1)
    lecture, env = definitions("02"), gym.make("CartPole-v1")
    torch.manual_seed(lecture["SEED"])
    policy = nn.Sequential(nn.Linear(4, 32), nn.ReLU(), nn.Linear(32, 2)).double()
    optimizer = torch.optim.Adam(policy.parameters(), lr=lecture["LR"])
    returns, began = [], time.perf_counter()
    for k in range(lecture["N_EPISODES"]):
        (state, _), log_probs, G, done = env.reset(seed=k), [], 0.0, False
        while not done:
            pushes = torch.distributions.Categorical(logits=policy(torch.tensor(state, dtype=torch.float64)))
            action = pushes.sample()
            state, reward, terminated, truncated, _ = env.step(action.item())
            G += lecture["GAMMA"] ** len(log_probs) * reward
            log_probs.append(pushes.log_prob(action))
            done = terminated or truncated
        optimizer.zero_grad()
        (-G * torch.stack(log_probs).sum()).backward()
        optimizer.step()
        returns.append(len(log_probs))
    return time.perf_counter() - began, returns
