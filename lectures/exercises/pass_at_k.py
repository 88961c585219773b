"""Lecture 09: the chance that at least one of k answers is right."""

import math

from classroom.marking import Cases, Exercise, Slip, model_answer


@model_answer
def model(n: int, right: int, k: int, rule: str = "") -> float:
    none_right = math.comb(n - right, k) / math.comb(n, k)
    return {
        "": 1 - none_right,
        "replaced": 1 - (1 - right / n) ** k,
        "none": none_right,
        "all": math.comb(right, k) / math.comb(n, k),
        "one": right / n,
        "early": 1 if n - right <= k else 1 - none_right,
    }[rule]


def cases(*triples: tuple[int, int, int]) -> list[dict[str, int]]:
    return [{"n": n, "right": right, "k": k} for n, right, k in triples]


SLIPS = [
    Slip("drawn with replacement", "The k answers are different ones among the n.", rule="replaced"),
    Slip("the chance of failing", "That is the chance that none of the k is right.", rule="none"),
    Slip("all k right", "One right answer is enough.", rule="all"),
    Slip("k ignored", "That is pass@1.", rule="one"),
    Slip("certain too soon", "With exactly k wrong answers, you could still pick them all.", rule="early"),
]
USUAL = cases((5, 2, 2), (10, 3, 1), (16, 1, 8))
AROUND_K_WRONG = cases((6, 2, 3), (6, 3, 3), (6, 4, 3))
EXTREMES = cases((8, 0, 4), (4, 4, 2), (4, 0, 4), (4, 1, 4), (1, 1, 1))
CASES = USUAL + AROUND_K_WRONG + EXTREMES
CHECK = Cases("pass_at_k", CASES, model, SLIPS, hidden=cases((12, 5, 3), (7, 7, 2), (20, 2, 6)))
EXERCISE = Exercise("pass_at_k", lecture=9, functions=["pass_at_k"], checks=[CHECK])
