"""One hand-in's process as the parent sees it: its limits, and its end."""

import contextlib
import importlib
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from .. import ROOT
from ..marking import Mistake
from .assignment import Assignment
from .listing import files_under

MEMORY_MB, DISK_MB = 1500, 1000
DRAWING_TIMES = 10  # drawing may take this multiple of the time limit
IDLE_SHARE, IDLE_SECONDS = 0.01, 5  # even a busy machine gives more of a core than this, over this long
POLL_SECONDS = 0.1
CHILD = f"{__package__}.child"
GONE = (psutil.Error, OSError)  # what asking about a process can raise while it ends


class Orders(NamedTuple):
    """What the parent hands to a hand-in's process."""

    module: str  # where the EXERCISE is
    cells: list[str]
    given: set[str]  # the lecture's own cells, as `bare_code` has them
    abandoned: dict[str, Mistake]  # steps that did not end before, and why
    folder: Path  # to work in


def context_for(assignments: Collection[Assignment]) -> Any:
    """A fork server with the course loaded starts a hand-in in milliseconds.

    Windows cannot fork, and on macOS torch may crash in a forked child.
    """
    imports = []
    for assignment in assignments:
        imports += [f"import {assignment.module}", *assignment.imports]
    paths = [str(ROOT), os.environ.get("PYTHONPATH")]
    os.environ.update(HANDIN_IMPORTS="\n".join(imports), MPLBACKEND="agg", PYTHONHASHSEED="0")
    # Not the current folder, which may hold a student's random.py.
    os.environ.update(PYTHONSAFEPATH="1", PYTHONPATH=os.pathsep.join(filter(None, paths)))
    os.environ.update(PYTHONWARNINGS="ignore:resource_tracker")  # about what an ended hand-in left open
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([CHILD])
    return context


def start_child(*arguments: Any) -> None:
    """The parent has no use for IPython, which is slow to load, so only the child imports this."""
    importlib.import_module(CHILD).main(*arguments)


class Process:
    """The time limit counts what one step takes of the CPU, so a busy machine changes no mark."""

    def __init__(self, context: Any, orders: Orders, seconds: float) -> None:
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=start_child, args=(orders, theirs))
        self.process.start()
        theirs.close()
        self.folder, self.seconds = orders.folder, seconds
        self.family: dict[psutil.Process, float] = {}  # each member's CPU time so far
        self.polled = time.monotonic()
        self.begin("")

    def begin(self, step: str) -> None:
        """Its time counts from the next look, since what was used before that may be an earlier step's."""
        self.counting = False
        self.step, self.used, self.drawing = step, 0.0, 0.0
        self.idle_for, self.used_before_idling = 0.0, 0.0

    def gather(self) -> None:
        """Descendants are remembered, so that none is left behind."""
        with contextlib.suppress(*GONE):
            head = psutil.Process(self.process.pid)
            for member in [head, *head.children(recursive=True)]:
                self.family.setdefault(member, 0.0)

    def broken_limit(self) -> Mistake | None:
        waited = time.monotonic() - self.polled
        if waited < POLL_SECONDS:
            return None
        self.polled += waited
        self.gather()
        memory = 0
        for member, before in self.family.items():
            with contextlib.suppress(*GONE):
                if not member.is_running():  # another program may have its number by now
                    continue
                memory += member.memory_info().rss
                self.family[member] = sum(member.cpu_times()[:2])
                if self.counting:
                    self.used += self.family[member] - before
        self.counting = True
        if not self.step:  # it is still loading the course
            return None
        if memory > MEMORY_MB * 10**6:
            return Mistake("out of memory", f"Stopped at the limit of {MEMORY_MB} MB.")
        if size_of(self.folder) > DISK_MB * 10**6:
            return Mistake("writes too much", f"Stopped at the limit of {DISK_MB} MB of files.")
        if self.used - min(self.drawing, DRAWING_TIMES * self.seconds) > self.seconds:
            return Mistake(
                "timed out", f"Stopped after {self.seconds:g} s of computing. Does a loop never end?"
            )
        if self.is_blocked(min(waited, 1.0)):  # a suspended laptop costs nothing
            return Mistake("timed out", "Stopped, as it was waiting for something that did not come.")
        return None

    def is_blocked(self, waited: float) -> bool:
        patience = max(self.seconds, IDLE_SECONDS)
        self.idle_for += waited
        if self.used - self.used_before_idling > IDLE_SHARE * patience:
            self.idle_for, self.used_before_idling = 0.0, self.used
        return self.idle_for > patience

    def end(self) -> None:
        self.gather()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        for member in [*self.family, self.process]:
            with contextlib.suppress(*GONE):
                member.kill()
        self.process.join()
        self.connection.close()


def size_of(folder: Path) -> int:
    size = 0
    for file in files_under(folder):
        with contextlib.suppress(OSError):
            size += file.path.lstat().st_size if file.path else 0
    return size
