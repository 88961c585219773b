"""One file's mark, judged from the numbers that its process sent."""

import re
import sys
from typing import Any, NamedTuple

from ..marking import Exercise, Mistake, Report
from .assignment import calls_check, words

UNDEFINED = re.compile(r"name '(\w+)' is not defined")
MAX_CAUSES = 3


class Mark(NamedTuple):
    report: Report
    causes: str = ""  # cells that failed, and so explain a mistake
    doubt: str = ""  # why the lecturer should look before the mark stands


def nothing_earned(exercise: Exercise, reason: Mistake) -> Report:
    return exercise.judge({check.name: reason for check in exercise.checks})


def mark_of(
    exercise: Exercise, evidence: list[dict[str, Any]], cells: list[str], failures: dict[int, Mistake]
) -> Mark:
    """The best of the times that the check ran, so that nothing below it can lower the mark."""
    report = max(map(exercise.judge, evidence or [{}]), key=lambda report: report.score)
    if report.passed:
        return Mark(report)
    failures = {number: why for number, why in failures.items() if not calls_check(exercise, cells[number])}
    causes = causes_of(report.feedback, cells, failures)
    return Mark(report, " ".join(causes[:MAX_CAUSES]), doubt_about(" ".join([report.feedback, *causes])))


def causes_of(feedback: str, cells: list[str], failures: dict[int, Mistake]) -> list[str]:
    """The failed cells that should have defined a missing name, followed back to the first."""
    missing = set(UNDEFINED.findall(feedback))
    causes: list[str] = []
    for number, failure in sorted(failures.items(), reverse=True):
        if not missing & words(cells[number]):
            continue
        cause = f"Code cell {number + 1} stopped: {failure}"
        below = "\n".join(cells[number + 1 :])
        for name in UNDEFINED.findall(failure.advice):
            missing.add(name)
            if re.search(rf"\b(def|class) {name}\b|^{name} =", below, re.M):
                cause += f" {name} is defined further down, and Run All goes from the top."
        causes.insert(0, cause)
    return causes


def doubt_about(feedback: str) -> str:
    if found := re.search(r"No module named '([\w.]+)'", feedback):
        return f"The grading machine has no module {found[1]}: install it, or get the file, and grade again."
    if "f-string" in feedback and sys.version_info < (3, 12):
        return "Python 3.12 allows more in an f-string than 3.11: grade this with a newer Python."
    return ""
