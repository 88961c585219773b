"""One small network per seed, under autograd: the part that policies and critics share."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from ..errors import BadSetting, check_memory, check_whole
from . import layers, learning, noise
from .cores import spread
from .episodes import Steps
from .simd import LANES

MAX_RUNS, MAX_HIDDEN, MAX_SEED = 10_000, 1024, 2**32 - 1  # torch's generator uses 32 bits of a seed
ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh}
GRID = 2.0**-20


def checked_seeds(seeds: Iterable[int]) -> list[int]:
    try:
        seeds = list(itertools.islice(seeds.tolist() if torch.is_tensor(seeds) else seeds, MAX_RUNS + 1))
    except TypeError:
        raise BadSetting(f"seeds must be a list or range, such as [5] or range(64), not {seeds!r}.") from None
    if not 1 <= len(seeds) <= MAX_RUNS:
        raise BadSetting(f"seeds must hold from 1 to {MAX_RUNS:,} seeds.")
    return [check_whole(seed, "A seed", 0, MAX_SEED) for seed in seeds]


def round_to_grid(weights: torch.Tensor, grid: float = GRID) -> None:
    values = weights.detach().numpy()
    values *= 1 / grid
    np.rint(values, out=values)
    values *= grid
    torch.autograd.graph.increment_version(weights)


def first_weights(sizes: list[int], words: np.ndarray) -> np.ndarray:
    """The weights and biases that `nn.Linear` draws. Scaled in float64, so that every CPU agrees."""
    inputs, outputs = np.array(sizes[:-1]), np.array(sizes[1:])
    bounds = np.repeat(1 / np.sqrt(inputs), (inputs + 1) * outputs).astype(np.float32).astype(float)
    draws = noise.uniform_float32(words, len(bounds))
    return (draws * (2 * bounds) - bounds).astype(np.float32).astype(float)


class Attach(torch.autograd.Function):
    """Gives a result computed by the kernels its way back to the weights."""

    @staticmethod
    def forward(ctx: Any, result: np.ndarray, back: Callable, weights: torch.Tensor) -> torch.Tensor:
        ctx.save_for_backward(weights)
        ctx.back = back
        return torch.from_numpy(result)

    @staticmethod
    def backward(ctx: Any, upstream: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise NotImplementedError("These networks have first derivatives only; see .network(run).")
        _ = ctx.saved_tensors  # reading them is what makes autograd object, if they have changed
        return None, None, torch.from_numpy(ctx.back(upstream.numpy()))


class Networks(nn.Module):
    """Row `run` of `weights` is an `nn.Sequential`'s parameters, flattened in order, and then any log σ."""

    def __init__(
        self,
        seeds: Iterable[int],
        hidden: int | Sequence[int],
        activation: str,
        inputs: int,
        outputs: int,
        log_sigmas: Sequence[float] = (),
    ) -> None:
        super().__init__()
        self.seeds = checked_seeds(seeds)
        self.hidden = hidden
        self.activation = activation
        widths = hidden if isinstance(hidden, tuple | list) and hidden else [hidden]
        self.sizes = [
            inputs,
            *(check_whole(width, "A hidden width", 1, MAX_HIDDEN) for width in widths),
            outputs,
        ]
        if activation not in list(ACTIVATIONS):
            raise BadSetting(f'activation must be "relu" or "tanh", not {activation!r}.')
        count = sum((inputs + 1) * outputs for inputs, outputs in itertools.pairwise(self.sizes))
        check_memory(6 * 8 * count * len(self.seeds), "So many networks of this size, with their optimizer,")
        self._layout = np.array(self.sizes), layers.places(self.sizes, len(log_sigmas)), activation == "tanh"
        self._sigmas = len(log_sigmas)
        self._noise = noise.seeded(self.seeds)
        rows = np.hstack(
            [first_weights(self.sizes, self._noise[0]), np.tile(log_sigmas, (len(self.seeds), 1))]
        )
        with torch.inference_mode(False):  # or they could never be trained
            self.weights = nn.Parameter(torch.from_numpy(rows))

    def extra_repr(self) -> str:
        return f"runs={len(self.seeds)}, sizes={self.sizes}, activation={self.activation!r}"

    def network(self, run: int = 0) -> nn.Sequential:
        """A copy of one run's network in plain float32 torch. It gives logits, a mean or a value."""
        parts: list[nn.Module] = []
        with torch.random.fork_rng(devices=[]):  # building layers draws from the global generator
            for inputs, outputs in itertools.pairwise(self.sizes):
                parts += [nn.Linear(inputs, outputs), ACTIVATIONS[self.activation]()]
        network = nn.Sequential(*parts[:-1])
        nn.utils.vector_to_parameters(
            torch.tensor(self._rows(self._in_use())[run]).float(), network.parameters()
        )
        return network

    def round_weights(self) -> None:
        """Round to multiples of 2^-20, wiping out the last-bit differences between CPUs before they grow."""
        round_to_grid(self.weights)

    def _in_use(self) -> torch.Tensor:
        """The weights that the kernels work with."""
        return self.weights

    def _rows(self, weights: torch.Tensor) -> np.ndarray:
        """The weights for a kernel, which checks nothing itself."""
        rows = weights.detach().numpy()
        shape = (len(self.seeds), len(self._layout[1]))
        if rows.dtype != np.float64 or rows.shape != shape:
            raise BadSetting(
                f"weights must stay float64 of shape {shape}; .network(run) gives a float32 copy."
            )
        return rows

    def _check(self, steps: Steps) -> None:
        if not isinstance(steps, Steps):
            raise BadSetting(
                f"Expected the episodes that Policies.play returns, not a {type(steps).__name__}."
            )
        runs, _, _, inputs = steps._path.shape
        if runs != len(self.seeds):
            raise BadSetting(f"There are {len(self.seeds)} networks here, but the data is for {runs} runs.")
        if inputs != self.sizes[0]:
            raise BadSetting(
                f"These networks take {self.sizes[0]} inputs, not {inputs}. Give them the same env."
            )

    def _evaluate(self, head: int, steps: Steps, ahead: int = 0) -> torch.Tensor:
        """The head's number at each step, or `ahead` of it, as a differentiable tensor."""
        self._check(steps)
        weights, lengths = self._in_use(), steps._lengths
        rows = self._rows(weights)
        results = np.empty((*lengths.shape, steps.steps))
        slopes = np.empty((*lengths.shape, -(-steps.steps // LANES), self.sizes[-1] + self._sigmas, LANES))
        question = rows, self._layout, (steps._path, steps._actions, lengths, ahead)
        spread(learning.evaluate, steps._total, *question, head, slopes, results)

        def back(upstream: np.ndarray) -> np.ndarray:
            if upstream.strides[-1] == 0:  # as from a sum over the steps: one number serves them all
                upstream = upstream[..., :1]
            gradient = np.empty(rows.shape)
            pulls = np.ascontiguousarray(upstream).reshape(*lengths.shape, -1)
            spread(learning.differentiate, steps._total, *question, slopes, pulls, gradient)
            return gradient

        return Attach.apply(steps._shaped(results), back, weights)
