"""One hand-in's process as the parent sees it: its limits, and its end."""

import contextlib
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil

from ..marking import Mistake
from .assignment import Assignment
from .orders import Orders

SECONDS, MEMORY_MB = 20.0, 1500
DRAWING_TIMES, CLOCK_TIMES = 10, 100  # multiples of the time limit
POLL_SECONDS = 0.1


class MachineFault(Exception):
    """The grading machine failed. That is an error, and never a mark."""


def context_for(assignments: Sequence[Assignment]) -> Any:
    """A fork server with the course loaded starts a hand-in in milliseconds. Windows can only spawn."""
    imports = [line for a in assignments for line in [f"import {a.module}", *a.imports]]
    paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    os.environ.update(HANDIN_IMPORTS="\n".join(imports), MPLBACKEND="agg", PYTHONHASHSEED="0")
    # Not the current folder, which may hold a student's random.py.
    os.environ.update(PYTHONSAFEPATH="1", PYTHONPATH=os.pathsep.join(paths))
    os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"))
    if sys.platform == "win32":
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([f"{__package__}.child", __name__, f"{__package__}.warm"])
    return context


def start_child(*arguments: Any) -> None:
    from .child import main  # the parent has no use for IPython, which is slow to load

    main(*arguments)


class Process:
    """The time limit counts what one step takes of the CPU, or waits for nothing; never a busy machine."""

    def __init__(self, context: Any, orders: Orders, seconds: float) -> None:
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=start_child, args=(orders, theirs))
        self.process.start()
        theirs.close()
        self.seconds, self.step, self.cpu = seconds, "", 0.0
        self.family: set[psutil.Process] = set()
        self.polled = time.monotonic()
        self.begin("")

    def begin(self, step: str) -> None:
        self.step, self.used, self.drawing, self.clock = step, 0.0, 0.0, 0.0

    def gather(self) -> None:
        """Descendants are remembered, so that none is left behind."""
        with contextlib.suppress(psutil.Error):
            head = psutil.Process(self.process.pid)
            self.family |= {head, *head.children(recursive=True)}

    def broken_limit(self) -> Mistake | None:
        if (waited := time.monotonic() - self.polled) < POLL_SECONDS:
            return None
        self.gather()
        memory, cpu, asleep = 0, 0.0, True
        for member in self.family:
            with contextlib.suppress(psutil.Error), member.oneshot():
                memory, cpu = memory + member.memory_info().rss, cpu + sum(member.cpu_times()[:2])
                asleep &= member.status() == psutil.STATUS_SLEEPING or sys.platform != "linux"
        waited, spent = min(waited, 1.0), max(cpu - self.cpu, 0.0)  # a suspended laptop costs nothing
        self.used += spent or asleep * waited
        self.clock, self.cpu, self.polled = self.clock + waited, cpu, time.monotonic()
        if memory > MEMORY_MB * 10**6:
            return Mistake("out of memory", f"Stopped at the limit of {MEMORY_MB} MB.")
        if self.step and self.used - min(self.drawing, DRAWING_TIMES * self.seconds) > self.seconds:
            return Mistake(
                "timed out", f"Stopped after {self.seconds:g} s of computing. Does a loop never end?"
            )
        if self.clock > max(CLOCK_TIMES * self.seconds, 600):
            raise MachineFault("the machine is too busy to run a hand-in")
        return None

    def cause_of_death(self) -> Mistake:
        self.process.join(5)
        if not self.step or self.process.exitcode == -9:  # it never started, or the system ended it
            raise MachineFault(f"a hand-in's process was lost, with status {self.process.exitcode}")
        return Mistake("crashed", f"Python itself stopped, with status {self.process.exitcode}.")

    def end(self) -> None:
        self.gather()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        for member in self.family:
            with contextlib.suppress(psutil.Error):
                member.kill()
        self.process.kill()
        self.process.join()
        self.process.close()
        self.connection.close()
