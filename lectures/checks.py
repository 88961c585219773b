"""`checks.check_NAME(your_function)` marks the exercise in `exercises/NAME.py`."""

import importlib
from typing import Any

from .callers import call
from .exercises import modules

__all__ = ["call"]
MODULES = {f"check_{module.rpartition('.')[2]}": module for module in modules()}


def __getattr__(check: str) -> Any:
    if check not in MODULES:
        raise AttributeError(f"there is no {check}; the checks are {', '.join(MODULES)}")
    return importlib.import_module(MODULES[check]).EXERCISE


def __dir__() -> list[str]:
    return list(MODULES)
