"""While a check calls an answer many times, the answer's printing, showing and sleeping do nothing."""

import contextlib
import os
import random
import sys
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np


def nothing(*arguments: object, **options: object) -> None:
    pass


def close_figures(keep: Collection[int] = ()) -> None:
    pyplot = sys.modules["matplotlib.pyplot"]
    for number in set(pyplot.get_fignums()) - set(keep):
        pyplot.close(number)


@contextlib.contextmanager
def swapped(owner: Any, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


@contextlib.contextmanager
def without_side_effects() -> Iterator[None]:
    """The global generators are seeded too, so that code which uses them always gets the same feedback."""
    with contextlib.ExitStack() as stack:
        sink = stack.enter_context(open(os.devnull, "w", encoding="utf-8"))
        stack.enter_context(contextlib.redirect_stdout(sink))
        stack.enter_context(contextlib.redirect_stderr(sink))
        stack.enter_context(swapped(sys.modules["time"], "sleep", nothing))
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            earlier = pyplot.get_fignums()
            stack.enter_context(swapped(pyplot, "show", lambda *_, **__: close_figures(earlier)))
            stack.enter_context(swapped(pyplot, "pause", nothing))
            stack.callback(close_figures, earlier)
        if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
            stack.enter_context(swapped(shell.display_formatter, "format", lambda *_, **__: ({}, {})))
            stack.enter_context(swapped(shell.display_pub, "clear_output", nothing))
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(random.setstate, random.getstate())
        np.random.seed(0)
        random.seed(0)
        yield
