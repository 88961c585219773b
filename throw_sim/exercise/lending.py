"""Let a student's loop call another function than the one that it names."""

import contextlib
import inspect
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def replaced(original: Callable, stand_in: Callable, caller: Callable) -> Iterator[None]:
    """Make `caller` find `stand_in` wherever its globals or its closure hold `original`."""
    namespace = getattr(caller, "__globals__", {})
    names = [name for name, value in namespace.items() if value is original]
    cells = []
    for cell in getattr(caller, "__closure__", None) or ():
        with contextlib.suppress(ValueError):  # an empty cell
            cells += [cell] if cell.cell_contents is original else []

    def bind(function: Callable) -> None:
        namespace.update(dict.fromkeys(names, function))
        for cell in cells:
            cell.cell_contents = function

    try:
        bind(stand_in)
        yield
    finally:
        bind(original)


def in_order(function: Callable, arguments: tuple, keywords: dict) -> tuple:
    """A call's arguments by position, however they were passed and whatever the student named them."""
    bound = inspect.signature(function).bind(*arguments, **keywords)
    bound.apply_defaults()
    return (*bound.args, *bound.kwargs.values())


def as_arrays(policy_gradient: Callable, reinforce: Callable) -> contextlib.AbstractContextManager[None]:
    """A loop that passes numpy arrays gets one back, even from a gradient that was worked out in torch."""

    def converted(*arguments: object, **keywords: object) -> object:
        result = policy_gradient(*arguments, **keywords)
        in_torch = any(hasattr(given, "detach") for given in [*arguments, *keywords.values()])
        return result.detach().numpy() if hasattr(result, "detach") and not in_torch else result

    return replaced(policy_gradient, converted, reinforce)
