"""How a case's numpy arrays reach a student's function, and what comes back.

Students get this file; it holds no answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from classroom.marking.attempt import Attempt, Unavailable, problem_in
from classroom.marking.cases import ROUGHLY, Cases, close
from classroom.marking.report import Mistake

TORCH_ERRORS = {
    "must be Tensor, not float": (
        "torch function on a plain number",
        "torch's functions take only tensors. For a plain number, use `math` or numpy.",
    )
}


def as_tensor(value: Any) -> Any:
    import torch  # the cup is graded without it

    return torch.tensor(value) if isinstance(value, np.ndarray) else value


def as_float32(value: Any) -> Any:
    value = as_tensor(value)
    return value.float() if hasattr(value, "float") and value.is_floating_point() else value


def as_array(value: Any) -> Any:
    return value.detach().numpy() if hasattr(value, "detach") else value


TENSORS = [as_tensor, as_float32]  # a tensor that an answer makes for itself is float32, unless it says


def progress(error: Exception) -> list[int]:
    """How far into each function the call had got."""
    places, step = [], error.__traceback__
    while step:
        places.append(step.tb_lasti)
        step = step.tb_next
    return places


def in_any_form(function: Callable, arguments: tuple, forms: Sequence[Callable]) -> Any:
    """With the first form of arguments that works. If none does, the one that got furthest has the error."""
    errors = []
    for form in forms:
        try:
            return function(*map(form, arguments))
        except (TypeError, AttributeError, RuntimeError, ValueError) as error:
            errors.append(error)
    raise max(errors, key=progress)


def call(function: Callable, *arguments: Any) -> Any:
    """As tensors or, if the function was written for numpy, as numpy arrays."""
    return in_any_form(function, arguments, [*TENSORS, as_array])


def without_resets(advantages: np.ndarray, terminated: np.ndarray, truncated: np.ndarray) -> np.ndarray:
    """Lecture 08's loop drops the step after each ending, so any advantage will do there."""
    kept = advantages.astype(float)
    if kept.shape == terminated.shape:
        kept[1:][(terminated | truncated)[:-1]] = 0
    return kept


def with_live_values(estimate_advantages: Callable, *arguments: Any) -> Any:
    """The values carry a gradient, as they do in lecture 08's loop."""
    import torch

    def live(rewards: Any, V: Any, next_V: Any, *rest: Any) -> Any:
        return estimate_advantages(rewards, V.requires_grad_() * 1, next_V.requires_grad_() * 1, *rest)

    result = in_any_form(live, arguments, TENSORS)
    if result is None:
        return None
    if getattr(result, "requires_grad", False):
        advice = "Your advantages carry the critic's gradient, so the actor's loss would train the critic."
        raise Unavailable(Mistake("missing detach", advice))
    try:
        advantages = torch.as_tensor(result)  # as the loop does
    except (ValueError, TypeError, RuntimeError):
        advice = "The loop needs one tensor. Use `torch.stack` on a list, or `.copy()` on a reversed array."
        raise Unavailable(Mistake("not one tensor", advice)) from None
    return without_resets(advantages.numpy(), *arguments[3:5])


def on_tensors(ppo_loss: Callable, *arguments: Any) -> Any:
    result = in_any_form(ppo_loss, arguments, TENSORS)
    if not hasattr(result, "squeeze"):
        return result
    if result.squeeze().ndim:
        advice = f"The loss is one number, and yours has shape {tuple(result.shape)}. Is a `.mean()` missing?"
        raise Unavailable(Mistake("a term is not averaged", advice))
    return result.squeeze()


def gradient_of(ppo_loss: Callable, *arguments: Any) -> Any:
    """The loss's gradient, with a row each for the log-probabilities, the values and the entropies."""
    import torch

    def gradient(*tensors: Any) -> Any:
        leaves = [tensors[place].requires_grad_() for place in (0, 3, 5)]
        loss = ppo_loss(*(x.clone() if torch.is_tensor(x) else x for x in tensors))  # a leaf refuses `-=`
        if loss is None:
            return None
        if not getattr(loss, "requires_grad", False):
            advice = "The loss has to stay a tensor: no `.item()`, and no numpy."
            raise Unavailable(Mistake("no gradient", advice))
        return [row.flatten() for row in torch.autograd.grad(loss.sum(), leaves, materialize_grads=True)]

    return in_any_form(gradient, arguments, TENSORS)


def after_the_loss(check: Cases, answers: list[Attempt]) -> list[Mistake]:
    """A wrong loss has a wrong gradient. Where one slip explains both, it is charged only once.

    One slip either spoils a single term, or leaves every term right but for its weight.
    """
    mistakes = check.diagnose(answers)
    if problem_in(answers):
        return mistakes
    spoiled, reweighted = set(), True
    for answer, expected in zip(answers, check.expected, strict=True):
        for term, (row, right) in enumerate(zip(np.array(answer["value"]), expected, strict=True)):
            if not close(row, right, check.tolerance):
                spoiled.add(term)
                reweighted = reweighted and is_multiple(row, right)
    if len(spoiled) <= 1 or reweighted:
        return [replace(mistake, paid_by="loss") for mistake in mistakes]
    return mistakes


def is_multiple(row: np.ndarray, right: np.ndarray) -> bool:
    if not row.any() or not right.any():
        return False
    weight = row @ right / (right @ right)
    return close(row, weight * right, ROUGHLY)
