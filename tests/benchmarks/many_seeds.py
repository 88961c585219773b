"""Lecture 02's many-seed run in a process of its own, so that its peak memory can be read. Prints JSON."""

import json
import resource
import sys
import time

import torch

from lectures.kit import Policies

from ..notebooks import definitions

if __name__ == "__main__":
    torch.set_num_threads(1)
    options = json.loads(sys.argv[2]) if sys.argv[2:] else {}
    lecture, began = definitions("02"), time.perf_counter()
    steps = int(lecture["train"](Policies(range(int(sys.argv[1])), **options), lecture["LR"], 1200).sum())
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({"run_s": seconds, "ns_per_step": seconds / steps * 1e9, "peak_mb": peak / 1e6}))
