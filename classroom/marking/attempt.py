"""Call a student's function, and turn whatever happens into plain data."""

import contextlib
import os
import sysconfig
import textwrap
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np

from .. import ROOT
from .report import Mistake
from .side_effects import nothing

Attempt = dict[str, Any]  # {"value": nested floats}, or {"problem": [name, advice]}

MAX_NUMBERS = 10_000
LIBRARIES = tuple(f"{sysconfig.get_path(name)}{os.sep}" for name in ["stdlib", "purelib", "platlib"])
attempting = ContextVar("attempting", default=False)
before_each_call: Callable[[], None] = nothing  # class grading restarts its stopwatch here


class Unavailable(Exception):
    """Stops a call for a reason that is already worded as a `Mistake`."""


def as_numbers(result: Any) -> np.ndarray:
    """An array, from a number, a tensor with or without a gradient, or a sequence of those."""
    if isinstance(result, list | tuple):
        return np.array([as_numbers(part) for part in result])
    return np.asarray(result.detach().numpy() if hasattr(result, "detach") else result)


def attempt(name: str, function: Callable, *arguments: object) -> Attempt:
    before_each_call()
    token = attempting.set(True)
    try:
        result = function(*arguments)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        mistake = explain(name, error)
        return {"problem": [mistake.name, mistake.advice]}
    finally:
        attempting.reset(token)
    if result is None or result is Ellipsis:
        advice = f"{name} returns nothing. If you wrote it, is `return` missing?"
        return {"problem": ["not written yet", advice]}
    with contextlib.suppress(Exception):
        value = as_numbers(result)
        if value.dtype.kind in "fiuO" and value.size <= MAX_NUMBERS:
            return {"value": value.astype(float).tolist()}
    advice = f"{name} should return a number or one array of numbers, not this {type(result).__name__}."
    return {"problem": ["wrong kind of result", advice]}


def problem_in(attempts: list[Attempt]) -> Mistake | None:
    for made in attempts:
        if "problem" in made:
            name, advice = made["problem"]
            return Mistake(str(name), str(advice))
    return None


def explain(name: str, error: BaseException) -> Mistake:
    if isinstance(error, Unavailable):
        return error.args[0]
    function, place = students_line(error)
    if isinstance(error, NotImplementedError):
        return Mistake(
            "not written yet", f"{function or name} is waiting for your code, in place of its `raise`."
        )
    kind = type(error).__name__
    label = {"SystemExit": "calls sys.exit", "MemoryError": "out of memory"}.get(kind, f"raised {kind}")
    return Mistake(label, f"{textwrap.shorten(str(error), 300).rstrip('.') or kind}{place}.")


def is_students(namespace: dict[str, Any]) -> bool:
    """Whether these are the globals of a notebook or a helper file, not of a library or the course."""
    file = str(namespace.get("__file__"))
    package = namespace.get("__package__") or ""
    return not file.startswith(LIBRARIES) and not (package and Path(file).is_relative_to(ROOT))


def students_line(error: BaseException) -> tuple[str, str]:
    """The innermost function of the student's that the error passed through, and where."""
    frames = zip(
        traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__), strict=False
    )
    for (frame, _), entry in reversed(list(frames)):
        if is_students(frame.f_globals):
            code = f": `{textwrap.shorten(entry.line, 200)}`" if entry.line else ""
            inside = "" if entry.name.startswith("<") else f"in {entry.name}, "
            return entry.name, f" ({inside}line {entry.lineno}{code})"
    return "", ""
