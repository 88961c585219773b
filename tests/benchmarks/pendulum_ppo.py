"""PPO on Pendulum, with its learning rule in ordinary torch. Tuned on seeds 1000 to 1095."""

import torch

from lectures.kit import Critics, Policies

from ..notebooks import definitions

GAMMA, LAMBDA, REWARD_SCALE, CLIP = 0.95, 0.9, 0.01, 0.2
discounted_sums, descend = map(definitions("03").get, ["discounted_sums", "descend"])


def train(seeds, updates=130):
    """The returns, as (runs, episodes)."""
    policies, critics = (kind(seeds, (32, 32), env="Pendulum-v1") for kind in [Policies, Critics])
    groups = [{"params": policies.parameters(), "lr": 8e-3}, {"params": critics.parameters(), "lr": 2e-2}]
    optimizer, returns = torch.optim.Adam(groups, fused=True), []
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda k: 1 - k / updates)
    for k in range(updates):
        episodes = policies.play(seed=k, episodes=4, own_starts=True)
        with torch.no_grad():
            values, old_log_probs = critics.values(episodes), policies.log_prob(episodes)
            td_errors = REWARD_SCALE * episodes.rewards + GAMMA * critics.next_values(episodes) - values
            A = discounted_sums(td_errors.flatten(0, 1), GAMMA * LAMBDA).view_as(values)
            targets = A + values
            A = (A - A.mean((1, 2), keepdim=True)) / A.std((1, 2), keepdim=True)
        for batch in episodes.minibatches(4):
            ratio, gain = (policies.log_prob(batch) - batch.take(old_log_probs)).exp(), batch.take(A)
            actor_loss = -torch.minimum(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain)
            critic_loss = (critics.values(batch) - batch.take(targets)) ** 2
            descend((actor_loss + critic_loss).mean(1).sum(), optimizer, policies, critics)
        schedule.step()
        returns.append(episodes.returns())
    return torch.cat(returns, dim=1).numpy()
