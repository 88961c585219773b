"""Fair comparisons of methods. A method's result is its returns, as (runs, episodes)."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from .intervals import difference_of, median_of
from .plots.curves import WINDOW, plot_against
from .plots.tables import show_table
from .waiting import progress


def compare(results: Mapping[str, np.ndarray]) -> None:
    """Where each method ends, its average over training, and that average less the first method's."""
    rows: list[list[str]] = []
    first_name, first = next(iter(results.items()))
    shortest = min(returns.shape[1] for returns in results.values())
    for name, returns in results.items():
        ends = returns[:, -WINDOW:].mean(1)
        averages = returns[:, :shortest].mean(1)
        gain = difference_of(averages, first[:, :shortest].mean(1)) if rows else ""
        rows.append([name, median_of(ends), median_of(averages), gain])
    unequal = any(returns.shape[1] > shortest for returns in results.values())
    average = f"average of the first {shortest}" if unequal else "average return"
    headings = ["", f"last {WINDOW} episodes", average, f"gain in average, over {first_name}"]
    columns = 4 if len(rows) > 1 else 3
    show_table(headings[:columns], [row[:columns] for row in rows])


def race(
    methods: Mapping[str, Callable[[float], np.ndarray]], rates: Sequence[float]
) -> dict[str, np.ndarray]:
    """Call every method with every learning rate, and plot that. Returns each one's result at its best."""
    averages, best = {}, {}
    for name in progress(methods, "methods"):
        tries = [methods[name](lr) for lr in progress(rates, "rates")]
        averages[name] = [returns.mean(1) for returns in tries]
        winner = int(np.median(averages[name], axis=1).argmax())
        best[f"{name} at {rates[winner]:g}"] = tries[winner]
        if rates[winner] in (min(rates), max(rates)):
            print(f"{name} does best at {rates[winner]:g}, the edge of the range. Try a rate beyond it.")
    plot_against(rates, averages, "learning rate", "average return", xscale="log")
    return best
