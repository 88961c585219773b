"""Figures of runs. Labels and yardsticks come from the runs that are drawn, never from settings."""

from collections.abc import Iterable, Mapping, Sequence

import matplotlib.pyplot as plt
from IPython import get_ipython
from IPython.display import display

from ..intervals import difference_of
from ..plots import curves, distributions
from .run import Run

Batches = Sequence[Sequence[Run]]


def common_scale(batches: Iterable[Iterable[Run]]) -> tuple[float | None, str]:
    """The hand-coded score and the axis's label, if the runs share them."""
    scales = {run.scale for runs in batches for run in runs}
    return scales.pop() if len(scales) == 1 else (None, "return")


def plot_runs(runs: Mapping[str, Run]) -> None:
    """Each named run's moving average."""
    labelled = {f"{name}: {run.lr:g}, seed {run.seed}": run.returns for name, run in runs.items()}
    curves.plot_curves(labelled, *common_scale([runs.values()]))
    if get_ipython():
        display(curves.quick_picture(plt.gcf()))
        plt.close()


def plot_batches(batches: Batches) -> None:
    """Each batch's median and middle half."""
    returns = {f"rate {runs[0].lr:g}, {len(runs)} seeds": [run.returns for run in runs] for runs in batches}
    curves.plot_bands(returns, *common_scale(batches))


def plot_ends(batches: Batches, marked: Run) -> None:
    """Where each seed ends, and a line for one run."""
    ends = {f"rate {runs[0].lr:g},\n{len(runs)} seeds": [run.last for run in runs] for runs in batches}
    label = f"{common_scale(batches)[1]}, mean of the last {curves.WINDOW}"
    distributions.plot_seeds(ends, label, mark=(f"seed {marked.seed}", marked.last))


def compare_ends(runs: Sequence[Run], others: Sequence[Run]) -> str:
    """The difference between where two batches end, over the seeds that both have."""
    ends = {run.seed: run.last for run in others}
    shared = [run for run in runs if run.seed in ends]
    difference = difference_of([run.last for run in shared], [ends[run.seed] for run in shared])
    return f"rate {runs[0].lr:g} minus rate {others[0].lr:g}, {len(shared)} seeds: {difference}"
