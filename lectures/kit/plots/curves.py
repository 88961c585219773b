"""Learning curves: of one run, of a run in progress, and of many seeds."""

import copy
import io
import itertools
import time
from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Image, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike

from ..intervals import median_interval
from ..scores import is_cartpole, play
from .style import GRAY, RETURN, TEAL, Look, legend_above, looks_for

WINDOW = 50
FEW = 11  # points on a line, if each is to get a marker and a bar
REDRAW_SECONDS = 1.0


def moving_average(returns: ArrayLike, window: int = WINDOW) -> np.ndarray:
    """The mean of the last `window` episodes (fewer at the start), along the last axis."""
    totals = np.cumsum(returns, axis=-1, dtype=float)
    totals[..., window:] -= totals[..., :-window].copy()
    return totals / np.minimum(np.arange(1, totals.shape[-1] + 1), window)


def unit_of(env: gym.Env) -> str:
    """What to call a return on an axis."""
    counts_steps = is_cartpole(env) and set(play(copy.deepcopy(env), lambda _: 0, seed=0).rewards) == {1.0}
    return RETURN if counts_steps else "return"


def averaged(unit: str) -> str:
    return f"{unit},\nmean of the last {WINDOW}"


def numbered(values: np.ndarray) -> np.ndarray:
    return np.arange(1, values.shape[-1] + 1)


def finish(ax: Axes, hand_coded: float | None, xlabel: str = "episode", ylabel: str = RETURN) -> None:
    if hand_coded is not None:
        ax.axhline(hand_coded, color="black", linestyle="--", linewidth=1.5, label="hand-coded")
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.margins(x=0)
    legend_above(ax)


def styled(look: Look) -> dict[str, Any]:
    return {
        "color": look.colour,
        "linestyle": look.dashes,
        "marker": look.marker,
        "markersize": 7,
        "markeredgewidth": 1.5,
        "markerfacecolor": "white" if look.hollow else look.colour,
    }


def quick_picture(figure: Figure) -> Image:
    """With fixed margins. Jupyter would fit them to the labels, which takes as long as the drawing."""
    figure.subplots_adjust(left=0.13, right=0.96, bottom=0.16, top=0.88)
    png = io.BytesIO()
    figure.canvas.print_figure(
        png, format="png", bbox_inches=figure.bbox_inches, pil_kwargs={"compress_level": 3}
    )
    return Image(png.getvalue())


class LiveCurve:
    """A learning curve that redraws itself. It sends only pictures, which nbval does not compare."""

    def __init__(self, episodes: int, hand_coded: float | None, unit: str = RETURN, top: float = 500) -> None:
        self.episodes, self.hand_coded, self.unit, self.top = episodes, hand_coded, unit, top
        self.handle = display(self.picture([]), display_id=True)
        self.drawn_at = time.monotonic()

    def update(self, returns: list[float]) -> None:
        if time.monotonic() - self.drawn_at > REDRAW_SECONDS:
            self.draw(returns)

    def draw(self, returns: list[float]) -> None:
        if self.handle:  # there is none outside Jupyter
            self.handle.update(self.picture(returns))
            self.drawn_at = time.monotonic()

    def picture(self, returns: list[float]) -> Image:
        figure = Figure()  # not pyplot's, which would show a stray copy after an interrupt
        ax, average = figure.subplots(), moving_average(returns)
        ax.plot(numbered(average), returns, ".", color=GRAY, markersize=5, label="one episode")
        ax.plot(numbered(average), average, color=TEAL, label=f"mean of the last {WINDOW}")
        finish(ax, self.hand_coded, ylabel=self.unit)
        ax.set_xlim(0, max(self.episodes, len(returns)))
        ax.set_ylim(min([0, *returns]), 1.04 * max([self.top, 1, *returns]))
        return quick_picture(figure)


def plot_curves(runs: Mapping[str, ArrayLike], hand_coded: float | None = None, unit: str = RETURN) -> None:
    """The moving average of each labelled run. The first is the widest, so that a twin cannot hide it."""
    _, ax = plt.subplots()
    strokes = itertools.cycle([(4, "-"), (2, "-"), (2, ":"), (2, "-.")])
    for (label, returns), (width, dashes) in zip(runs.items(), strokes, strict=False):
        average = moving_average(returns)
        ax.plot(numbered(average), average, label=label, linewidth=width, linestyle=dashes)
    finish(ax, hand_coded, ylabel=averaged(unit))


def plot_bands(batches: Mapping[str, Any], hand_coded: float | None = None, unit: str = RETURN) -> None:
    """Each labelled batch's median and quartiles, of the moving average. A run that ends keeps its last."""
    _, ax = plt.subplots()
    for (label, returns), dashes in zip(batches.items(), itertools.cycle(["-", "-.", ":"])):
        longest = max(map(len, returns))
        averages = np.array([np.pad(moving_average(run), (0, longest - len(run)), "edge") for run in returns])
        low, median, high = np.percentile(averages, [25, 50, 75], axis=0)
        (line,) = ax.plot(numbered(median), median, dashes, label=label)
        ax.fill_between(numbered(median), low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    finish(ax, hand_coded, ylabel=averaged(unit))


def draw_medians(ax: Axes, x: np.ndarray, batches: Mapping[str, ArrayLike]) -> None:
    """Medians at each x, with bars for their intervals. A batch has one entry per x, of one value per run."""
    few, every = len(x) <= FEW, max(1, len(x) // 7)
    for n, ((label, values), look) in enumerate(zip(batches.items(), looks_for(batches), strict=True)):
        low, median, high = median_interval(np.transpose(values))
        # Each line's bars stand a little aside, so that one does not hide another.
        marked = slice(None) if few else slice(every * (n + 1) // (len(batches) + 1), None, every)
        inches = (n - (len(batches) - 1) / 2) / 22 if few else 0
        aside = ax.transData + ScaledTranslation(inches, 0, ax.figure.dpi_scale_trans)
        (line,) = ax.plot(x, median, markevery=marked, label=label, **styled(look))
        bars = ax.vlines(x[marked], low[marked], high[marked], color=look.colour, linewidth=1.3)
        line.set_transform(aside)
        bars.set_transform(aside)


def plot_against(
    x: ArrayLike, batches: Mapping[str, ArrayLike], xlabel: str, ylabel: str = RETURN, **scales: str
) -> None:
    _, ax = plt.subplots()
    x = np.asarray(x)
    draw_medians(ax, x, batches)
    ax.set(**scales)
    if ax.get_yscale() == "log":
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.yaxis.set_major_formatter("{x:g}")
    finish(ax, None, xlabel, ylabel)
    if len(x) <= FEW:
        ax.set_xticks(x, [f"{value:g}" for value in x])
        ax.set_xticks([], minor=True)
        ax.margins(x=0.05)


def plot_medians(batches: Mapping[str, ArrayLike]) -> None:
    """For each labelled (runs, episodes) array, the median of the moving average."""
    curves = {label: moving_average(returns).T for label, returns in batches.items()}
    longest = max(map(len, curves.values()))
    for label, curve in curves.items():
        curves[label] = np.pad(curve, [(0, longest - len(curve)), (0, 0)], constant_values=np.nan)
    plot_against(np.arange(1, longest + 1), curves, "episode", averaged("return"))


def plot_panels(x: ArrayLike, panels: Mapping[str, Mapping[str, ArrayLike]], xlabel: str) -> None:
    """Side by side, what `plot_against` draws for each title."""
    figure, axes = plt.subplots(1, len(panels), squeeze=False, figsize=(7.5, 3.5), layout="constrained")
    for ax, (title, batches) in zip(axes[0], panels.items(), strict=True):
        draw_medians(ax, np.asarray(x), batches)
        ax.set(title=title, xlabel=xlabel)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
