"""What the notebooks import: style, plots, animation and the many-seed tasks."""

import importlib
from typing import Any

from .cells import guard_cells
from .comparing import compare, race
from .curves import (
    LiveCurve,
    moving_average,
    plot_against,
    plot_bands,
    plot_curves,
    plot_medians,
    plot_panels,
    plot_rates,
)
from .diagrams.group import plot_group
from .diagrams.loop import plot_loop
from .diagrams.strip import plot_strip
from .errors import Diverged, check_fraction, check_positive, check_rate, check_settings
from .intervals import count_of, difference_of, median_of
from .many_seeds.environments import continuous, environment, portable
from .pendulums import animate_pendulums, plot_maps
from .plots import plot_histogram, plot_objectives, plot_seeds, plot_shares
from .poles import animate_poles
from .scores import play, random_episodes, yardsticks
from .style import CARDINAL, GRAY, TEAL, use_style
from .tables import show_table
from .waiting import progress

# These need torch, which lectures 01 and 04 do without, so they are loaded when first asked for.
WITH_TORCH = {
    ".diagrams.gradients": ["Frozen", "plot_clouds"],
    ".ensemble": ["Ensemble"],
    ".many_seeds.adam": ["Adam"],
    ".many_seeds.episodes": ["discounted_sums"],
    ".many_seeds.policies": ["Critics", "Policies"],
    ".typed_loop.run": ["train"],
    ".typed_loop.figures": ["compare_ends", "plot_batches", "plot_ends", "plot_runs"],
    ".typed_loop.what_if": ["what_if"],
}


def __getattr__(name: str) -> Any:
    for module, names in WITH_TORCH.items():
        if name in names:
            return getattr(importlib.import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *(name for names in WITH_TORCH.values() for name in names)]
