"""What lets a loop that was typed for one seed work on many at once."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor


def seed_by_seed(operation: Callable[[Any, Any], Any]) -> Callable[["Reward", Any], Any]:
    def method(self: "Reward", other: Any) -> Any:
        if isinstance(other, Reward):
            return Reward(operation(self.by_seed, other.by_seed))
        if isinstance(other, Tensor):
            return operation(torch.from_numpy(self.by_seed), other)
        return Reward(operation(self.by_seed, other))

    return method


class Reward:
    """A number for each seed. It allows only arithmetic, so no test or average can mix the seeds unseen."""

    def __init__(self, by_seed: np.ndarray) -> None:
        self.by_seed = by_seed

    __add__ = __radd__ = seed_by_seed(operator.add)
    __mul__ = __rmul__ = seed_by_seed(operator.mul)
    __sub__ = seed_by_seed(operator.sub)
    __rsub__ = seed_by_seed(lambda mine, other: other - mine)
    __truediv__ = seed_by_seed(operator.truediv)
    __eq__ = __bool__ = None  # type: ignore[assignment]

    def __neg__(self) -> "Reward":
        return Reward(-self.by_seed)

    def __format__(self, _: str) -> str:
        return "a number for each seed"


class LogProbs(Tensor):
    """A row per step and a column per seed. The tensors that are made from it keep this class."""

    def sum(self, dim: int = 0) -> Tensor:  # type: ignore[override]
        return super().sum(dim) if self.ndim > 1 else self

    def backward(self, **options: Any) -> None:  # type: ignore[override]
        super().backward(torch.ones_like(self), **options)
