"""A wrong loss has a wrong gradient. Where one slip explains both, it is charged only once."""

from dataclasses import replace

import numpy as np

from .attempt import Attempt, problem_in
from .keyed import ROUGHLY, Keyed, close
from .report import Mistake


def after_the_loss(check: Keyed, answers: list[Attempt]) -> list[Mistake]:
    """The diagnosis for a gradient that has a row for each term, and follows a check named "loss".

    One slip either spoils a single term, or leaves every term right but for its weight.
    """
    mistakes = check.diagnose(answers)
    if problem_in(answers):
        return mistakes
    spoiled, reweighted = set(), True
    for answer, expected in zip(answers, check.expected, strict=True):
        for term, (row, right) in enumerate(zip(np.array(answer["value"]), expected, strict=True)):
            if not close(row, right, check.tolerance):
                spoiled.add(term)
                reweighted = reweighted and is_multiple(row, right)
    if len(spoiled) <= 1 or reweighted:
        return [replace(mistake, paid_by="loss") for mistake in mistakes]
    return mistakes


def is_multiple(row: np.ndarray, right: np.ndarray) -> bool:
    if not row.any() or not right.any():
        return False
    weight = row @ right / (right @ right)
    return close(row, weight * right, ROUGHLY)
