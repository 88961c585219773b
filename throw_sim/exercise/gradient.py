"""Check 1: `policy_gradient` on fixed batches. Some mistakes show in which shapes of batch go wrong."""

import numpy as np

from classroom.marking.attempt import Attempt, problem_in
from classroom.marking.cases import Cases
from classroom.marking.report import Mistake

AXIS = "wrong axis or broadcasting"
SHAPES = (
    "thetas is (N, d) and rewards is (N,): each row takes one weight, and the average runs over the rows."
)
CLASHES = ["broadcast", "not aligned", "mismatch in its core"]  # how numpy words them


def shape_mistakes(check: Cases, answers: list[Attempt]) -> list[Mistake]:
    sizes = [case["thetas"].shape for case in check.cases]
    wrong, problem = check.wrong(answers), problem_in(answers)
    seen = str(problem) if problem else check.example(answers)
    if all(sizes[case][0] == 1 for case in wrong):
        return [Mistake("fails on a batch of one", f"With N = 1 there is still an estimate. {seen}")]
    if all(sizes[case][1] != 3 for case in wrong):
        return [Mistake("only for three parameters", f"Take d from the arrays' shapes. {seen}")]
    if problem:
        square_runs = any("value" in answer and n == d for (n, d), answer in zip(sizes, answers, strict=True))
        fails_on_oblong = "problem" in answers[0] and square_runs
        if fails_on_oblong or any(words in problem.advice for words in CLASHES):
            return [Mistake(AXIS, f"{SHAPES} It {problem}")]
        return [problem]
    for case in wrong:
        if (shape := np.shape(answers[case]["value"])) != sizes[case][1:]:
            return [Mistake(AXIS, f"{SHAPES} For thetas of shape {sizes[case]} you return shape {shape}.")]
    return check.diagnose(answers)
