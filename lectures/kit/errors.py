"""Errors that a notebook shows as one line, without a traceback."""

import inspect
import reprlib
import sys
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import psutil

MEMORY = psutil.virtual_memory().total
MAX_STEPS = 100_000  # in one episode


class OneLine(BaseException):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class BadSetting(OneLine, ValueError):
    """A setting that cannot be used."""


class Stopped(OneLine, Exception):
    """Work that had begun did not finish."""


class Diverged(Stopped, FloatingPointError):
    """A network's output is no longer a number."""

    def __init__(self, network: str = "the network") -> None:
        self.network = network

    def __str__(self) -> str:
        return f"Training diverged: {self.network} overflowed. Try a smaller learning rate."


def is_interrupt(error: BaseException | None) -> bool:
    """In compiled code, an interrupt surfaces as the cause of a SystemError."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)


def typed_place(error: BaseException) -> str:
    """The last line of the notebook's own that the error passed through, in brackets, if there is one."""
    from classroom.marking.attempt import students_line  # only now, as most lectures never need the grader

    return students_line(error)[1]


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def shown(value: object) -> str:
    return "one that huge" if isinstance(value, int) and abs(value) > 10**30 else reprlib.repr(value)


def check_rate(rate: Any) -> None:
    if not (is_number(rate) and 0 < rate <= sys.float_info.max):
        raise BadSetting(f"The learning rate must be a number above 0, such as 0.03, not {shown(rate)}.")


def check_positive(value: Any, name: str) -> None:
    """Infinity is allowed."""
    if not (is_number(value) and (0 <= value <= sys.float_info.max or value == float("inf"))):
        raise BadSetting(f"{name} must be a number from 0 up, not {shown(value)}.")


def check_fraction(value: Any, name: str) -> None:
    if not (is_number(value) and 0 <= value <= 1):
        raise BadSetting(f"{name} must be a number from 0 to 1, not {shown(value)}.")


def check_whole(value: Any, name: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | Integral) or not low <= int(value) <= high:
        raise BadSetting(f"{name} must be a whole number from {low} to {high:,}, not {shown(value)}.")
    return int(value)


def check_settings(settings: Mapping[str, Any], function: Callable, **defaults: Any) -> None:
    """Each must have a default, in the function or given here, and be of that default's kind."""
    parameters = inspect.signature(function).parameters.values()
    defaults |= {each.name: each.default for each in parameters if each.default is not each.empty}
    for name, value in settings.items():
        if name not in defaults:
            raise BadSetting(f"There is no setting {name!r}. The settings are {', '.join(defaults)}.")
        if name == "lr":
            check_rate(value)
        elif name in ("gamma", "lam"):
            check_fraction(value, name)
        elif isinstance(defaults[name], int):
            check_whole(value, name, 1, 1_000_000)
        elif isinstance(defaults[name], float):
            check_positive(value, name)
        elif callable(defaults[name]) and not callable(value):
            raise BadSetting(f"{name} must be a function, without quotes, not {shown(value)}.")


def check_steps(steps: int) -> None:
    if steps > MAX_STEPS:
        raise BadSetting(
            f"An episode has passed {MAX_STEPS:,} steps. Stop it at gym.make's max_episode_steps."
        )


def check_memory(size: int, what: str) -> None:
    if size > MEMORY // 2:
        raise BadSetting(f"{what} need {size / 1e9:,.0f} GB of memory. This computer has {MEMORY / 1e9:.0f}.")
