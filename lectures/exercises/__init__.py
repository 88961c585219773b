"""One file per exercise, each with an `EXERCISE`. docs/grading.md shows how to add one."""

import pkgutil
from collections.abc import Callable
from typing import Any

import numpy as np


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def call(function: Callable, *arguments: Any) -> Any:
    """Hands an answer its arrays as tensors or, if it was written for numpy, as numpy arrays."""
    import torch  # the cup is graded without it

    tensors = [torch.from_numpy(value) if isinstance(value, np.ndarray) else value for value in arguments]
    try:
        return function(*tensors)
    except (TypeError, AttributeError, RuntimeError, ValueError) as error:
        if isinstance(error, NotImplementedError):
            raise
        try:
            return function(
                *(value.detach().numpy() if torch.is_tensor(value) else value for value in tensors)
            )
        except Exception:
            if "np" in getattr(getattr(function, "__code__", None), "co_names", ()):
                raise
        raise
