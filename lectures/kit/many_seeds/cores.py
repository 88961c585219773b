"""Share a kernel's runs between cores.

Plain threads, because numba's `parallel=True` loads a second OpenMP beside torch's and kills forked
children. Waking a thread takes as long as a small kernel, so between jobs a helper stays awake a while.
"""

import functools
import itertools
import os
import queue
import threading
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from throw_sim.jit import compiled, intrinsic

CORES: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
SMALLEST_SHARE = 200_000  # steps times weights: about 20 µs, below which sharing costs more than it saves
PATIENCE, COURTESY = 1_500_000, 45_000  # glances at a counter: about 200 µs, and 6 µs


@intrinsic
def glance(_: Any, counter: Any) -> Any:
    """`counter[0]`, read afresh, as another thread may have written it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(counter)(context, builder, arguments[0])
        return builder.load_atomic(array.data, "acquire", 8)

    return numba.int64(counter), generate


@compiled
def rest(posted: np.ndarray, resting: np.ndarray, jobs_done: int, delay: int) -> None:
    """A helper waits here for its next job, and then until the poster has let go of the GIL."""
    resting[0] = jobs_done
    wait(posted, jobs_done + 1)
    for _ in range(delay):
        glance(posted)


@compiled
def wait(counter: np.ndarray, value: int) -> None:
    for _ in range(PATIENCE):
        if glance(counter) >= value:
            return


class Job:
    """Runs once, on whichever thread comes first. Any other waits for it."""

    def __init__(self, call: Callable[[], None]) -> None:
        self.call: Callable[[], None] | None = call
        self.lock = threading.Lock()

    def finish(self) -> None:
        with self.lock:
            if self.call:
                self.call()
                self.call = None


class Helper(threading.Thread):
    def __init__(self, number: int) -> None:
        super().__init__(daemon=True)
        self.jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self.posted, self.resting = np.zeros(16, dtype=np.int64), np.zeros(16, dtype=np.int64)
        self.delay = COURTESY * number
        self.start()

    def run(self) -> None:
        for jobs_done in itertools.count():
            rest(self.posted, self.resting, jobs_done, self.delay)
            try:
                self.jobs.get().finish()
            except Exception:  # the poster tries the job again, and gets the error
                continue

    def post(self, job: Job) -> None:
        self.jobs.put(job)
        self.posted[0] += 1

    def collect(self, job: Job) -> None:
        if job.lock.locked():
            wait(self.resting, self.posted[0])
        job.finish()


@functools.cache
def helper(number: int, process_id: int) -> Helper:
    """Each process has its own: threads do not survive a fork."""
    return Helper(number)


@compiled
def fair_cuts(steps: np.ndarray, weights: int, cores: int) -> list[int]:
    """Where to cut the runs into shares. The first is a little larger, as the helpers start late."""
    total = steps.sum()
    shares, cuts, done = max(1, min(cores, len(steps), total * weights // SMALLEST_SHARE)), [0], 0
    for run in range(len(steps) - 1):
        done += steps[run].sum()
        if len(cuts) < shares and done * shares >= total * (len(cuts) + 0.06):
            cuts.append(run + 1)
    return cuts + [len(steps)]


def spread(kernel: Callable[..., None], steps: np.ndarray, weights: np.ndarray, *arguments: object) -> None:
    """Call `kernel(first_run, last_run, weights, *arguments)` on all runs, which have about `steps`."""
    if len(steps) == 1:
        return kernel(0, 1, weights, *arguments)
    mine, *others = itertools.pairwise(fair_cuts(steps, weights.shape[1], CORES))
    jobs = {
        helper(number, os.getpid()): Job(functools.partial(kernel, *share, weights, *arguments))
        for number, share in enumerate(others, 1)
    }
    for thread, job in jobs.items():
        thread.post(job)
    kernel(*mine, weights, *arguments)
    for thread, job in jobs.items():
        thread.collect(job)


def warm_up() -> None:
    """Compile now, not in a helper while the first job waits."""
    counter = np.ones(1, dtype=np.int64)
    wait(counter, 1)
    rest(counter, counter.copy(), 0, 0)
