"""The line that shows how far a slow cell has got, and that vanishes when the cell ends."""

import contextvars
import threading
import time
from collections.abc import Collection, Generator
from dataclasses import dataclass
from typing import TypeVar

from IPython.display import display

Item = TypeVar("Item")
QUIET_SECONDS, REDRAW_SECONDS = 1.5, 0.25


@dataclass(eq=False)
class Loop:
    unit: str
    total: int
    done: int = 0


running: list[Loop] = []  # from the outermost in


def progress(items: Collection[Item], unit: str) -> Generator[Item, None, None]:
    """Yields the items. While a slow cell works through them, its line counts them."""
    loop = Loop(unit, len(items))
    running.append(loop)
    try:
        for item in items:
            yield item
            loop.done += 1
    finally:
        if loop in running:
            running.remove(loop)


class StatusLine(threading.Thread):
    """A thread, so that compiling and drawing show that they are under way too."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.began, self.ended = time.monotonic(), threading.Event()
        self.context = contextvars.copy_context()  # which tells Jupyter whose output this is
        running.clear()
        self.start()

    def run(self) -> None:
        if not self.ended.wait(QUIET_SECONDS):
            self.context.run(self.show_until_ended)

    def show_until_ended(self) -> None:
        # It starts and ends empty, so neither a saved notebook nor nbval shows any of it.
        line = display({}, raw=True, display_id=True)
        while line and not self.ended.is_set():
            counts = [f"{loop.done:,} of {loop.total:,} {loop.unit}" for loop in list(running)]
            text = " · ".join([f"Working for {time.monotonic() - self.began:.0f} s", *counts])
            line.update({"text/plain": text}, raw=True)
            self.ended.wait(REDRAW_SECONDS)
        if line:
            line.update({}, raw=True)

    def end(self) -> None:
        self.ended.set()
        self.join()
