"""Adam with the same bits on every computer, and no need to round the weights.

`torch.optim.Adam` differs in the last bit between processors, which high learning rates magnify into
other runs. It also takes longer to call than an episode takes to play.
"""

import math
from collections.abc import Iterable

import numpy as np
import torch

from throw_sim.jit import compiled

from ..errors import check_rate

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


@compiled
def adam_step(weights: np.ndarray, grad: np.ndarray, moments: np.ndarray, size: float, spread: float) -> None:
    for run in range(len(weights)):
        row, g, mean, square = weights[run], grad[run], moments[0, run], moments[1, run]
        for k in range(len(row)):
            mean[k] += (1 - BETA1) * (g[k] - mean[k])
            square[k] = BETA2 * square[k] + (1 - BETA2) * g[k] * g[k]
            row[k] -= size * mean[k] / (math.sqrt(square[k]) * spread + EPSILON)


class Adam:
    """`torch.optim.Adam` with its default settings, for the one parameter of `Policies` or `Critics`."""

    def __init__(self, parameters: Iterable[torch.Tensor], lr: float) -> None:
        check_rate(lr)
        (self.weights,), self.lr = parameters, float(lr)
        self.moments = np.zeros((2, *self.weights.shape))
        self.decay1 = self.decay2 = 1.0  # β1 and β2 to the power of the number of steps

    def zero_grad(self) -> None:
        self.weights.grad = None

    def step(self) -> None:
        if (grad := self.weights.grad) is None:
            return
        self.decay1, self.decay2 = self.decay1 * BETA1, self.decay2 * BETA2
        size = self.lr / (1 - self.decay1)
        spread = 1 / math.sqrt(1 - self.decay2)
        adam_step(self.weights.detach().numpy(), grad.numpy(), self.moments, size, spread)
        torch.autograd.graph.increment_version(self.weights)
