"""For lecture 08: four planted bugs."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import matplotlib.pyplot as plt
from matplotlib.ticker import MaxNLocator
from torch import Tensor

from .plots.style import GRAY, looks_for

NAMES = ["sign", "(N, 1)", "recomputed", "truncation"]  # in the lecture's order
# A digest of each letter with its bug's name, so that a look at this file does not spoil the puzzle.
SEALS = {"A": "cf5312d2", "B": "56d8266a", "C": "3dcbf78c", "D": "2bdcb0ee"}


class Suspect(NamedTuple):
    """The fields are named as the arguments of the lecture's `ppo` are."""

    advantages_of: Callable
    loss_of: Callable


def has_bug(letter: str, name: str) -> bool:
    return hashlib.sha256(f"{letter} {name}".encode()).hexdigest().startswith(SEALS[letter])


def with_bug(letter: str, sound: Suspect) -> Suspect:
    """Changes what the sound functions are given, so that they act as they would with the bug in them."""

    def advantages_of(
        rewards: Tensor, V: Tensor, next_V: Tensor, terminated: Tensor, truncated: Tensor, *settings: float
    ) -> Tensor:
        if has_bug(letter, "truncation"):
            terminated = terminated | truncated
        return sound.advantages_of(rewards, V, next_V, terminated, truncated, *settings)

    def loss_of(
        log_probs: Tensor, old_log_probs: Tensor, A: Tensor, values: Tensor, targets: Tensor, *rest: object
    ) -> Tensor:
        if has_bug(letter, "sign"):
            A = -A
        if has_bug(letter, "recomputed"):
            old_log_probs = log_probs
        if has_bug(letter, "(N, 1)"):  # a value that is pulled to every target is pulled to their mean
            targets = targets.mean().expand_as(targets)
        return sound.loss_of(log_probs, old_log_probs, A, values, targets, *rest)

    return Suspect(advantages_of, loss_of)


def suspects(estimate_advantages: Callable, ppo_loss: Callable) -> dict[str, Suspect]:
    """The student's two functions as they are, and then with the effect of each bug."""
    sound = Suspect(estimate_advantages, ppo_loss)
    return {"yours": sound} | {letter: with_bug(letter, sound) for letter in SEALS}


def plot_diagnostics(logs: Mapping[str, Sequence[Mapping[str, float]]]) -> None:
    """A row per run and a column per diagnostic. The first run is repeated in grey behind the others."""
    first = next(iter(logs.values()))
    figure, axes = plt.subplots(
        len(logs),
        len(first[0]),
        sharex=True,
        sharey="col",
        squeeze=False,
        figsize=(7.5, 0.9 + 0.85 * len(logs)),
    )
    figure.subplots_adjust(left=0.14, right=0.99, top=0.9, bottom=0.11, wspace=0.45, hspace=0.25)
    for row, (name, log), look in zip(axes, logs.items(), looks_for(logs), strict=True):
        updates = range(1, len(log) + 1)
        for ax, key in zip(row, first[0], strict=True):
            if log is not first:
                ax.plot(range(1, len(first) + 1), [update[key] for update in first], color=GRAY, linewidth=5)
            ax.plot(updates, [update[key] for update in log], color=look.colour, linewidth=2)
            ax.spines[["top", "right"]].set_visible(False)
            ax.tick_params(top=False, right=False, labelsize="small")
        row[0].set_ylabel(name, rotation=0, ha="right", va="center", fontsize="large")
    for ax, key in zip(axes[0], first[0], strict=True):
        ax.set_title(key.replace(" ", "\n"))
        ax.xaxis.set_major_locator(MaxNLocator(3, integer=True))
        ax.yaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_formatter("{x:g}")
    figure.supxlabel("update", fontsize="medium")


def plain(name: object) -> str:
    return "".join(str(name).split()).lower()


def verdict(letter: str, guess: object) -> str:
    if not plain(guess):
        return "no guess yet."
    name = {plain(name): name for name in NAMES}.get(plain(guess))
    if name is None:
        return f"{guess!r} is not one of the names. Choose from {', '.join(map(repr, NAMES))}."
    if not has_bug(letter, name):
        return f"not {guess!r}. Look at its row and its probes again, and have another try."
    return f"yes, {name!r}."


def reveal(A: str = "", B: str = "", C: str = "", D: str = "") -> None:
    """Says which guesses are right. A guess is one of NAMES, whatever its spaces and capitals."""
    guesses = {"A": A, "B": B, "C": C, "D": D}
    if not any(map(plain, guesses.values())):
        print(f"Fill in your guesses first, from {', '.join(map(repr, NAMES))}.")
        return
    for letter, guess in guesses.items():
        print(f"{letter}: {verdict(letter, guess)}")
