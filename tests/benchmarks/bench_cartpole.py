"""Lecture 02 against the baseline loop and gymnax, and every notebook from top to bottom."""

import json
import statistics
import subprocess
import sys
from functools import partial

from nbformat.v4 import new_code_cell

from lectures.kit import Policies

from .. import notebooks
from .cartpole_baseline import baseline
from .report import Result, cell_seconds, seconds, speed_up


def middle_run(module, *arguments):
    """The median of five fresh processes."""
    command = [sys.executable, "-m", f"{__package__}.{module}", *map(json.dumps, arguments)]
    results = [json.loads(subprocess.check_output(command)) for _ in range(5)]
    return sorted(results, key=lambda result: result["run_s"])[2]


def run():
    slow, returns = baseline()
    yield Result("the baseline loop", f"{slow:.1f} s for {sum(returns):,} steps")

    notebook, (whatif,) = notebooks.read("02"), notebooks.tagged("02", "whatif")
    notebook.cells += [new_code_cell(whatif.source) for _ in range(5)]
    cells = notebooks.run(notebook).cells
    (training,) = (cell for cell in cells if "training" in cell.metadata.get("tags", []))
    yield speed_up("02's step-by-step cell, live curve included", cell_seconds(training), slow, 1)
    yield speed_up(
        "the what-if cell, figure included", statistics.median(map(cell_seconds, cells[-5:])), slow, 100
    )

    train = notebooks.definitions("02")["train"]
    assert train(Policies([5]), 3e-3, 1200)[0].tolist() == returns, "the two loops must do the same work"
    yield speed_up("one run on `Policies`", seconds(lambda: train(Policies([5]), 3e-3, 1200), 5), slow, 200)

    ours, peer = middle_run("many_seeds", 64), middle_run("gymnax_peer", 8)
    yield speed_up("64 runs against gymnax, per step", ours["ns_per_step"], peer["ns_per_step"], 15, "ns")
    yield speed_up("64 runs against gymnax's 8", ours["run_s"], peer["run_s"], 1)
    yield Result("peak memory of 64 runs", f"{ours['peak_mb']:.0f} MB", "1,000 MB", ours["peak_mb"] < 1000)
    typed = cell_seconds(training) / sum(returns) * 1e9
    for name, options, target in [
        ("tanh", {"activation": "tanh"}, 150),
        ("two layers", {"hidden": [32, 32]}, 50),
    ]:
        per_step = middle_run("many_seeds", 32, options)["ns_per_step"]
        yield speed_up(
            f"32 runs with {name} against 02's step-by-step cell, per step", per_step, typed, target, "ns"
        )
    large = middle_run("many_seeds", 512)
    yield Result("512 runs", f"{large['ns_per_step']:.0f} ns a step, {large['peak_mb']:.0f} MB")

    for number in notebooks.NUMBERS:
        notebook = notebooks.read(number)
        yield speed_up(
            f"lecture {number}, from kernel start", seconds(partial(notebooks.run, notebook)), slow, 0.5
        )
        for cell in notebook.cells:
            if number != "02" and "whatif" in cell.metadata.get("tags", []):
                yield Result(
                    f"{number}'s change-me cell", f"{cell_seconds(cell):.1f} s", "5 s", cell_seconds(cell) < 5
                )
