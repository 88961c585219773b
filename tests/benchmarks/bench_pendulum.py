"""Lecture 07's PPO against RLtools, whose benchmark program the variable RLTOOLS_PPO names."""

import os
import resource
import statistics
import subprocess
import time

import numpy as np
import torch

from ..helpers.notebooks import definitions
from .report import Result, speed_up

SEEDS = range(32)  # its settings were tuned on 1000 to 1095


def cpu_seconds(program):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    variables = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS")}
    subprocess.run([program], check=True, capture_output=True, env=variables | {"OPENBLAS_NUM_THREADS": "1"})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run():
    torch.set_num_threads(1)
    lecture = definitions("07")
    lecture["SEEDS"] = SEEDS
    lecture["train"](updates=1)
    began, clock = time.process_time(), time.perf_counter()
    finals = lecture["train"]()[:, -40:].mean(1)
    ours, clock = (time.process_time() - began) / len(SEEDS), time.perf_counter() - clock
    median, good = np.median(finals), (finals > -250).sum()
    measured = f"median {median:.0f}, {good} of 32 above −250, in {clock:.1f} s"
    yield Result("PPO on Pendulum", measured, "−200, and 28", median >= -200 and good >= 28)
    if program := os.environ.get("RLTOOLS_PPO"):
        theirs = statistics.median(cpu_seconds(program) for _ in range(5))
        yield speed_up("its CPU time per seed, against RLtools", ours, theirs, 2.5)
    else:
        yield Result("its CPU time per seed (set RLTOOLS_PPO to compare)", f"{ours:.3f} s")
