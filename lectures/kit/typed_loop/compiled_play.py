"""The compiled stand-in for the notebook's `play`, for one seed or many, and the check that it is one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..many_seeds.episodes import Episodes
from ..many_seeds.policies import Policies
from .per_seed import LogProbs, Reward
from .recipe import Recipe, Watched, muted, resume_sampling
from .records import Holder, Records
from .run import Run

KNOWN_LAYERS = {"Linear", "ReLU", "Tanh", "Softmax", "LogSoftmax"}
NETWORKS = "nn.Linear layers with biases, and either nn.ReLU or nn.Tanh between them"
OTHER_START = "Your `play` does not start its episodes as `env.reset(seed=seed)` does"
OTHER_CHOICE = f"Your `play` does not sample and score its actions by the softmax of {NETWORKS}"
OTHER_ENDING = (
    "Your `play` has its own way to end an episode (for another cap, give gym.make max_episode_steps)"
)
OTHER_REWARDS = "Your `play` changes the rewards"


class NotTheSame(Exception):
    """Compiled playing cannot stand in for the typed code. The text says why."""


def as_row(tensors: Any) -> np.ndarray:
    return nn.utils.parameters_to_vector(tensors).detach().numpy()


def like_network(network: nn.Module, recipe: Recipe, seeds: Sequence[int]) -> Policies:
    layers = [type(layer).__name__ for layer in network.modules() if not any(layer.children())]
    parameters = list(network.parameters())
    widths = [len(biases) for biases in parameters[1:-1:2]]
    if set(layers) - KNOWN_LAYERS or not widths or len(parameters) != 2 * layers.count("Linear"):
        raise NotTheSame(f"Your network has {', '.join(layers)}, and compiled playing needs {NETWORKS}")
    return Policies(seeds, widths, "tanh" if "Tanh" in layers else "relu", recipe.env)


def packed_like(example: Any, values: Tensor) -> Any:
    """`values` as a tensor, an array or a list, whichever the typed `play` returns."""
    if isinstance(example, Tensor):
        return values.to(example.dtype)
    if isinstance(example, np.ndarray):
        return values.numpy().astype(example.dtype)
    return list(values) if values.requires_grad else values.tolist()


def agree(typed: Any, ours: Any) -> bool:
    """To within what a typed `play` loses by working in float32."""
    return np.shape(typed) == np.shape(ours) and np.allclose(typed, ours, rtol=1e-5, atol=1e-6)


class CompiledPlay:
    """The loop gets `policies` for its policy, and no environment, so it can use neither unseen."""

    def __init__(self, recipe: Recipe, seeds: Sequence[int], example: tuple[Any, Any]) -> None:
        self.recipe, self.seeds, self.example = recipe, seeds, example
        self.networks, self.generators = [], []
        for seed in seeds:
            self.networks.append(recipe.new_policy(seed))
            self.generators.append(torch.get_rng_state())
        self.policies = like_network(self.networks[0], recipe, seeds)
        self.rows = self.policies.weights.detach().numpy()
        # nn.Linear draws its weights an ulp apart on some computers. Policies draws the same on all.
        typed = np.array([as_row(network.parameters()) for network in self.networks])
        np.copyto(self.rows, typed, where=np.abs(typed - self.rows) > 2e-7)
        self.records = Records(len(seeds), self.policies.sizes[0])
        self.paid, self.capped = np.zeros(len(seeds)), np.zeros(len(seeds), dtype=int)

    def __call__(self, policy: nn.Module, env: None, seed: int) -> tuple[Any, Any]:
        if policy is not self.policies or env is not None:
            raise NotTheSame("Your `reinforce` gives `play` another policy or environment than its own")
        episodes = self.policies.play(seed)
        log_probs, rewards = self.policies.log_prob(episodes), episodes.rewards
        self.records.note(episodes, log_probs.detach().numpy(), seed, policy.weights.detach().numpy())
        self.paid += rewards.numpy().sum(1)
        self.capped += episodes.capped.numpy()
        if len(self.seeds) == 1:
            return packed_like(self.example[0], log_probs.view(-1)), packed_like(self.example[1], rewards[0])
        by_step = packed_like(self.example[0], log_probs.T.as_subclass(LogProbs))
        return by_step, list(map(Reward, rewards.numpy().T.copy()))

    def network(self, run: int, weights: np.ndarray) -> nn.Module:
        """The notebook's own network for that run, with these weights."""
        nn.utils.vector_to_parameters(torch.tensor(weights), self.networks[run].parameters())
        return self.networks[run]

    def check(self) -> None:
        """The typed `play` repeats each episode that holds a record."""
        if not torch.equal(torch.get_rng_state(), self.generators[-1]):
            raise NotTheSame("Your `reinforce` draws from torch's generator (numpy's would do instead)")
        env, alone = self.recipe.new_env(0), like_network(self.networks[0], self.recipe, [0])
        for holder in self.records.episodes():
            with muted():
                self.repeat(holder, env, alone)

    def repeat(self, holder: Holder, env: Watched, alone: Policies) -> None:
        network = self.network(holder.run, holder.weights)
        resume_sampling(self.generators[holder.run], holder.steps_before * alone.sizes[-1])
        typed = self.recipe.episode(network, env, holder.seed)
        episodes = Episodes(holder.record, alone._first, False, ([], 0))
        ours = episodes.of(0)
        if not agree(typed.states[0], ours.states[0]):
            raise NotTheSame(OTHER_START)
        if any(theirs != mine for theirs, mine in zip(typed.actions, ours.actions, strict=False)):
            raise NotTheSame(OTHER_CHOICE)
        if len(typed.actions) != len(ours.actions):
            raise NotTheSame(OTHER_ENDING)
        if not agree(typed.rewards, ours.rewards):
            raise NotTheSame(OTHER_REWARDS)
        alone.weights.data[0] = torch.from_numpy(holder.weights)
        log_probs = alone.log_prob(episodes)[0]
        if not agree(with_gradient(typed.log_probs, network), with_gradient(log_probs, alone)):
            raise NotTheSame(OTHER_CHOICE)

    def runs(self, returns: list) -> list[Run]:
        table = np.array([getattr(each, "by_seed", each) for each in returns], dtype=float)
        columns = table.reshape(len(returns), len(self.seeds)).T
        runs = []
        for run, seed in enumerate(self.seeds):
            results = columns[run], self.paid[run], int(self.capped[run])
            network = self.network(run, self.policies.weights[run].detach().numpy())
            draws = self.records.steps[run] * self.policies.sizes[-1]
            runs.append(Run(self.recipe, seed, *results, network, self.generators[run], draws))
        return runs


def with_gradient(log_probs: Tensor, network: nn.Module) -> np.ndarray:
    return as_row([log_probs, *torch.autograd.grad(log_probs.sum(), list(network.parameters()))])
