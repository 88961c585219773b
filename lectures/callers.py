"""How a case's numpy arrays reach a student's function. Students get this file; it holds no answer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from classroom.marking import Mistake
from classroom.marking.attempt import Unavailable


def as_tensors(arguments: tuple) -> list:
    import torch  # the cup is graded without it

    return [torch.tensor(value) if isinstance(value, np.ndarray) else value for value in arguments]


def call(function: Callable, *arguments: Any) -> Any:
    """As tensors or, if the function was written for numpy, as numpy arrays."""
    try:
        return function(*as_tensors(arguments))
    except NotImplementedError:
        raise
    except (TypeError, AttributeError, RuntimeError, ValueError):
        try:
            return function(
                *(value.detach().numpy() if hasattr(value, "detach") else value for value in arguments)
            )
        except Exception:
            if "np" in getattr(getattr(function, "__code__", None), "co_names", ()):
                raise
        raise


def with_live_values(estimate_advantages: Callable, *arguments: Any) -> Any:
    """The values carry a gradient, as they do in lecture 08's loop."""
    import torch

    rewards, values, next_values, *rest = as_tensors(arguments)
    result = estimate_advantages(
        rewards, values.requires_grad_() * 1, next_values.requires_grad_() * 1, *rest
    )
    if getattr(result, "requires_grad", False):
        advice = "Your advantages carry the critic's gradient, so the actor's loss would train the critic."
        raise Unavailable(Mistake("missing detach", advice))
    try:
        return result if result is None else torch.as_tensor(result)  # as the loop does
    except (ValueError, TypeError, RuntimeError):
        advice = "The loop needs one tensor. Use `torch.stack` on a list, or `.copy()` on a reversed array."
        raise Unavailable(Mistake("not one tensor", advice)) from None


def on_tensors(ppo_loss: Callable, *arguments: Any) -> Any:
    result = ppo_loss(*as_tensors(arguments))
    return result.squeeze() if hasattr(result, "squeeze") else result


def gradient_of(ppo_loss: Callable, *arguments: Any) -> Any:
    """The loss's gradient in the log-probabilities, the values and the entropies."""
    import torch

    tensors = as_tensors(arguments)
    leaves = [tensors[place].requires_grad_() for place in (0, 3, 5)]
    loss = ppo_loss(*(x.clone() if torch.is_tensor(x) else x for x in tensors))  # a leaf refuses `-=`
    if not getattr(loss, "requires_grad", False):
        raise Unavailable(
            Mistake("no gradient", "The loss has to stay a tensor: no `.item()`, and no numpy.")
        )
    return [slopes.flatten() for slopes in torch.autograd.grad(loss.sum(), leaves, materialize_grads=True)]
