"""`checks.check_NAME(your_function)` marks the exercise in `exercises/NAME.py`."""

import importlib
from typing import Any

from .callers import call
from .exercises import names

__all__ = ["call"]


def __getattr__(check: str) -> Any:
    if check not in __dir__():
        raise AttributeError(f"there is no {check}; the checks are {', '.join(__dir__())}")
    name = check.removeprefix("check_")
    return importlib.import_module(f"{__package__}.exercises.{name}").EXERCISE


def __dir__() -> list[str]:
    return [f"check_{name}" for name in names()]
