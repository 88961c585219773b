"""What the notebooks import. Each name is loaded on first use, as lectures 01 and 04 need no torch."""

import importlib
from typing import Any

NAMES_IN = {
    "cells": "guard_cells",
    "comparing": "compare race",
    "diagrams.gradients": "Frozen plot_clouds",
    "diagrams.group": "plot_group",
    "diagrams.loop": "plot_loop",
    "diagrams.strip": "plot_strip",
    "ensemble": "Ensemble",
    "errors": "Diverged check_fraction check_positive check_rate check_settings",
    "intervals": "count_of difference_of median_of",
    "many_seeds.adam": "Adam",
    "many_seeds.environments": "continuous environment portable",
    "many_seeds.episodes": "discounted_sums",
    "many_seeds.policies": "Critics Policies",
    "plots.curves": "LiveCurve moving_average plot_against plot_bands plot_curves plot_medians plot_panels",
    "plots.distributions": "plot_histogram plot_objectives plot_seeds plot_shares",
    "plots.pendulums": "animate_pendulums plot_maps",
    "plots.poles": "animate_poles",
    "plots.style": "CARDINAL GRAY TEAL use_style",
    "plots.tables": "show_table",
    "scores": "play random_episodes yardsticks",
    "typed_loop.figures": "compare_ends plot_batches plot_ends plot_runs",
    "typed_loop.run": "train",
    "typed_loop.what_if": "what_if",
    "waiting": "progress",
}
MODULE_OF = {name: module for module, names in NAMES_IN.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return list(MODULE_OF)
