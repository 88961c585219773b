"""Every notebook from top to bottom, in a real kernel, in baseline loops."""

from functools import partial

from ..helpers import notebooks
from .cartpole_baseline import baseline
from .report import Result, cell_seconds, in_loops, seconds


def run():
    slow, total, slowest = baseline()[0], 0.0, (0.0, "")
    for number in notebooks.NUMBERS:
        notebook = notebooks.read(number)
        took = seconds(partial(notebooks.run, notebook))
        total += took
        yield in_loops(f"lecture {number}, from kernel start", took, slow, 1)
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            tags, took = cell.metadata.get("tags", []), cell_seconds(cell)
            if "whatif" in tags:
                yield Result(f"{number}'s change-me cell", f"{took:.1f} s", "5 s", took < 5)
            if "training" not in tags:  # which draws a live curve
                slowest = max(slowest, (took, number))
    yield in_loops("all lectures", total, slow, 5)
    yield in_loops(f"the slowest cell, in {slowest[1]}", slowest[0], slow, 0.33)
