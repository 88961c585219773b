"""For lecture 09: one copy of any torch model for each seed, all called at once."""

import copy
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor, nn

from .many_seeds.networks import checked_seeds, round_to_grid


class Ensemble(nn.Module):
    """Inputs and outputs gain a first axis, the run. Each run has its own weights and random numbers."""

    def __init__(self, make_model: Callable[[], nn.Module], seeds: Iterable[int]) -> None:
        super().__init__()
        self.seeds = checked_seeds(seeds)
        self.rngs = [np.random.default_rng(seed) for seed in self.seeds]
        models = [drawn_in_float64(make_model, seed) for seed in self.seeds]
        stacked, _ = torch.func.stack_module_state(models)
        self.names = list(stacked)
        self.weights = nn.ParameterList(stacked.values())
        self.templates = models[:1]  # in a plain list, so that its own weights are not trained
        self.round_weights()

    def forward(self, inputs: Tensor) -> Tensor:
        def one_run(weights: tuple[Tensor, ...], inputs: Tensor) -> Tensor:
            return torch.func.functional_call(
                self.templates[0], dict(zip(self.names, weights, strict=True)), inputs
            )

        return torch.vmap(one_run)(tuple(self.weights), inputs)

    def copy(self) -> "Ensemble":
        return copy.deepcopy(self)

    def uniform(self, *shape: int) -> Tensor:
        """Numbers from 0 to 1, as (runs, *shape)."""
        return torch.from_numpy(np.stack([rng.random(shape) for rng in self.rngs]))

    def pick(self, rows: Tensor, count: int) -> Tensor:
        """So many random rows for each run."""
        return rows[(len(rows) * self.uniform(count)).long()]

    def draw(self, chances: Tensor) -> Tensor:
        """One index along the last axis, drawn with those chances."""
        below = chances[..., :-1].cumsum(-1)
        return (below < self.uniform(*chances.shape[1:-1], 1)).sum(-1)

    def round_weights(self) -> None:
        for weights in self.weights:
            round_to_grid(weights)


def drawn_in_float64(make_model: Callable[[], nn.Module], seed: int) -> nn.Module:
    """Drawn in float64, as computers disagree about float32 weights by more than rounding removes."""
    usual = torch.get_default_dtype()
    with torch.random.fork_rng(devices=[]):
        try:
            torch.set_default_dtype(torch.float64)
            torch.manual_seed(seed)
            return make_model()
        finally:
            torch.set_default_dtype(usual)
