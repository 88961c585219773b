"""For lecture 08: four planted bugs. Reading this file spoils the puzzle."""

from collections.abc import Callable
from typing import Any

BUGS = {"A": "missing detach", "B": "truncation as termination", "C": "sign", "D": "(N, 1) against (N,)"}


def suspects(estimate_advantages: Callable, ppo_loss: Callable) -> dict[str, tuple[Callable, Callable]]:
    """The student's two functions as they are, and then with the effect of each bug."""

    def with_bug(bug: str) -> tuple[Callable, Callable]:
        def advantages(
            rewards: Any, values: Any, next_values: Any, ended: Any, truncated: Any, *rest: Any
        ) -> Any:
            ended = ended | truncated if bug == "truncation as termination" else ended
            return estimate_advantages(rewards, values, next_values, ended, truncated, *rest)

        def loss(log_probs: Any, old: Any, A: Any, values: Any, targets: Any, *rest: Any) -> Any:
            old = log_probs if bug == "missing detach" else old
            if bug == "(N, 1) against (N,)":  # a value that is pulled to every target is pulled to their mean
                targets = targets.mean().expand_as(targets)
            return ppo_loss(log_probs, old, -A if bug == "sign" else A, values, targets, *rest)

        return advantages, loss

    return {"yours": (estimate_advantages, ppo_loss)} | {
        letter: with_bug(bug) for letter, bug in BUGS.items()
    }


def reveal(**guesses: str) -> None:
    """Each guess is a few letters of a bug's name."""
    if not all(guesses.get(letter, "").strip() for letter in BUGS):
        return print("Fill in a guess for each letter first.")
    for letter, bug in BUGS.items():
        verdict = "as you said" if guesses[letter].strip().lower() in bug.lower() else "look again"
        print(f"{letter}: {bug} ({verdict})")
