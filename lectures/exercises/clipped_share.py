"""Lecture 06: the share of steps whose gradient the clip has switched off."""

import numpy as np

from classroom.marking import Cases, Exercise, Slip, model_answer

from ..callers import TORCH_ERRORS, call


@model_answer
def model(
    ratio: np.ndarray,
    A: np.ndarray,
    mask: np.ndarray,
    clip: float,
    rule: str = "",
    masked: bool = True,
    over: str = "",
) -> np.ndarray:
    high, low, good, bad = ratio > 1 + clip, ratio < 1 - clip, A > 0, A < 0
    held = {
        "": high & good | low & bad,
        "either": high | low,
        "swapped": high & bad | low & good,
        "high": high & good,
        "free": ~(high & good | low & bad),
    }[rule]
    if masked:
        held &= mask
    totals = {"": mask.sum(1), "padding": mask.shape[1], "nothing": 1}
    return held.sum() / mask.sum() if over == "batch" else held.sum(1) / totals[over]


def case(ratio: list, A: list, lengths: list[int], clip: float) -> dict:
    """No ratio is exactly at the clip, and no advantage is exactly 0: either answer would be fair there."""
    mask = np.arange(len(A[0])) < np.array(lengths)[:, None]
    return {"ratio": np.array(ratio), "A": np.array(A, dtype=float), "mask": mask, "clip": clip}


RATIOS = [[1.5, 0.6, 0.75, 1.1, 1.4], [0.5, 1.25, 1.6, 1.7, 0.4]]
ADVANTAGES = [[2, -1, -3, 1, -2], [1, 4, 2, 3, -1]]
CASES = [
    case([[1.205, 1.195], [0.795, 1.5]], [[0.005, 0.3], [-0.005, 1]], lengths=[2, 1], clip=0.2),
    case([[0.805, 1.0], [1.3, 0.7]], [[-0.1, 0.3], [-0.2, 0.1]], lengths=[2, 2], clip=0.2),
    case(RATIOS, ADVANTAGES, lengths=[5, 3], clip=0.2),
    case(RATIOS, ADVANTAGES, lengths=[5, 3], clip=0.3),
]
HIDDEN = [
    case(
        [[1.2, 0.7, 1.3], [0.95, 1.4, 0.6], [1.3, 0.5, 1.05]],
        [[1, -2, 1], [-1, -1, -3], [2, 1, 1]],
        lengths=[2, 3, 3],
        clip=0.1,
    )
]
SLIPS = [
    Slip(
        "sign of the advantage ignored", "A ratio that moved the wrong way keeps its gradient.", rule="either"
    ),
    Slip(
        "sides swapped",
        "The objective is flat where the ratio has moved the way it wanted to.",
        rule="swapped",
    ),
    Slip("only one side", "A bad action's ratio is clipped too, on its way down.", rule="high"),
    Slip("counts the other steps", "Count the steps whose gradient is off.", rule="free"),
    Slip("padding not masked", "Past an episode's end the numbers mean nothing. Use `mask`.", masked=False),
    Slip("padding counted", "A short episode has fewer steps than the tensor has columns.", over="padding"),
    Slip("count for share", "A share lies between 0 and 1.", over="nothing"),
    Slip("runs mixed", "Each run needs a share of its own.", over="batch"),
]
CHECK = Cases("clipped_share", CASES, model, SLIPS, HIDDEN, caller=call, errors=TORCH_ERRORS)
EXERCISE = Exercise("clipped_share", lecture=6, functions=["clipped_share"], checks=[CHECK])
