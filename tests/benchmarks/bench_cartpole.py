"""`Policies` against gymnax, and lecture 02's cells against the baseline loop."""

import json
import os
import statistics
import subprocess
import sys

import numpy as np
from nbformat.v4 import new_code_cell

from ..helpers import notebooks
from .cartpole_baseline import baseline
from .report import Result, cell_seconds, in_loops, speed_up

STEP = "optimizer.step()"
EDITS = {
    "a baseline typed in": ("loss = -G", "loss = -(G - 20)", 0.4),
    "an edit that couples runs": (STEP, f"nn.utils.clip_grad_norm_(policy.parameters(), 1); {STEP}", 0.75),
}


def middle_run(module, argument, **variables):
    """The median of five fresh processes."""
    command = [sys.executable, "-m", f"{__package__}.{module}", argument]
    results = [json.loads(subprocess.check_output(command, env=os.environ | variables)) for _ in range(5)]
    return sorted(results, key=lambda result: result["run_s"])[2]


def seconds_in(cells, *tags):
    return sum(cell_seconds(cell) for cell in cells if set(tags) & set(cell.metadata.get("tags", [])))


def run():
    slow, returns = baseline()
    assert np.mean(returns[-50:]).round(1) == 290.5, "the baseline must do lecture 02's work"
    yield Result("the baseline loop", f"{slow:.1f} s for {sum(returns):,} steps")

    notebook, (whatif,) = notebooks.read("02"), notebooks.tagged("02", "whatif")
    notebook.cells += [new_code_cell(whatif.source) for _ in range(5)]
    cells = notebooks.run(notebook).cells
    yield speed_up("02's typed run, live curve included", seconds_in(cells, "training"), slow, 2.5)
    typical = statistics.median(map(cell_seconds, cells[-5:]))
    yield speed_up("its what-if cell, figure included", typical, slow, 40)
    yield in_loops("its many-seed section", seconds_in(cells, "seeds", "ends"), slow, 0.25)
    for name, (old, new, limit) in EDITS.items():
        notebook = notebooks.read("02")
        for cell in notebook.cells:
            cell.source = cell.source.replace(old, new)
        yield in_loops(
            f"that with {name}", seconds_in(notebooks.run(notebook).cells, "seeds", "ends"), slow, limit
        )

    ours, peer = middle_run("many_seeds", "range(64)"), middle_run("gymnax_peer", "8")
    yield speed_up("64 runs against gymnax, per step", ours["ns_per_step"], peer["ns_per_step"], 12, "ns")
    one, many = (middle_run("many_seeds", "range(64)", NUMBA_NUM_THREADS=n)["run_s"] for n in ["1", "16"])
    yield speed_up("the same with 16 threads, against one", many, one, 1)
    for name, arguments in {
        "512 runs": "range(512)",
        "64 runs with tanh": "range(64), activation='tanh'",
        "64 runs with two layers": "range(64), hidden=(32, 32)",
    }.items():
        result = middle_run("many_seeds", arguments)
        yield Result(name, f"{result['ns_per_step']:.0f} ns a step, {result['peak_mb']:.0f} MB")
