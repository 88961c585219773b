"""Let a student's loop call another function in place of `policy_gradient`."""

import contextlib
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from classroom.marking.attempt import as_numbers
from classroom.marking.exercise import Functions

NAME, PARAMETERS = "policy_gradient", ["thetas", "rewards", "mu", "sigma"]


def stand_in(thetas: np.ndarray, rewards: np.ndarray, sigma: float) -> np.ndarray:
    """Compares each throw with the next. This is not the exercise's g, except for a batch of two."""
    return np.diff(rewards) @ np.diff(thetas, axis=0) / (2 * sigma) ** 2 / max(len(rewards) - 1, 1)


@contextlib.contextmanager
def replaced(functions: Functions, substitute: Callable) -> Iterator[None]:
    """Make `reinforce` find `substitute` wherever its globals or its closure hold `policy_gradient`."""
    original, reinforce = functions[NAME], functions["reinforce"]
    namespace = getattr(reinforce, "__globals__", {})
    missing = NAME not in namespace  # its cell has a syntax error, say
    namespace.setdefault(NAME, original)
    names = [name for name, value in namespace.items() if value is original]
    cells = []
    for cell in getattr(reinforce, "__closure__", None) or ():
        with contextlib.suppress(ValueError):  # an empty cell
            if cell.cell_contents is original:
                cells.append(cell)

    def bind(function: Callable) -> None:
        namespace.update(dict.fromkeys(names, function))
        for cell in cells:
            cell.cell_contents = function

    try:
        bind(substitute)
        yield
    finally:
        bind(original)
        if missing:
            del namespace[NAME]


class Loan:
    """The stand-in, to be called as the student's function is, whatever that names its parameters."""

    def __init__(self, policy_gradient: Any) -> None:
        self.used = False
        self.usual_names: dict[str, str] = {}
        with contextlib.suppress(TypeError, ValueError):  # it is not a function
            theirs = inspect.signature(policy_gradient).parameters
            self.usual_names = dict(zip(theirs, PARAMETERS, strict=False))

    def __call__(self, *arguments: Any, **keywords: Any) -> np.ndarray:
        self.used = True
        given = dict(zip(PARAMETERS, arguments, strict=False))
        given |= {self.usual_names.get(name, name): value for name, value in keywords.items()}
        if missing := [name for name in PARAMETERS if name not in given]:
            raise TypeError(f"{NAME} was called without {missing[0]}")
        thetas, rewards, mu, sigma = (as_numbers(given[name]) for name in PARAMETERS)
        return stand_in(thetas - mu, rewards, float(sigma))


def as_arrays(functions: Functions) -> contextlib.AbstractContextManager[None]:
    """A loop that passes numpy arrays gets one back, even from a gradient that was worked out in torch."""
    policy_gradient = functions[NAME]

    def converted(*arguments: object, **keywords: object) -> object:
        result = policy_gradient(*arguments, **keywords)
        in_torch = any(hasattr(given, "detach") for given in [*arguments, *keywords.values()])
        return result.detach().numpy() if hasattr(result, "detach") and not in_torch else result

    return replaced(functions, converted)
