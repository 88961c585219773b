"""An exercise is a few checks on a few functions.

Each check has two halves. `collect` calls the student's functions, and returns plain JSON types.
`judge` sees only those numbers, so class grading can run it in another process.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol

from .report import Mistake, Report, Verdict
from .side_effects import without_side_effects

Functions = Mapping[str, Callable]
NO_RESULT = Mistake("no result", "This check returned nothing that can be marked.")


class Check(Protocol):
    name: str
    points: int

    def collect(self, functions: Functions) -> Any: ...

    def judge(self, evidence: Any) -> list[Mistake]: ...

    def for_lecturer(self) -> "Check":
        """The same check, with any cases that students do not have."""

    def for_students(self) -> "Check":
        """The same check, with no answer in it, ready to be pickled."""


@dataclass(frozen=True, eq=False)
class Exercise:
    """Called with a student's functions, it returns their report. `called` is its name in the notebook."""

    name: str
    lecture: int
    functions: Sequence[str]
    checks: Sequence[Check]
    called: str = ""
    stand_in: ClassVar[Callable[["Exercise", Functions], Report] | None] = None  # set by class grading

    @property
    def call_name(self) -> str:
        return self.called or f"check_{self.name}"

    @property
    def out_of(self) -> int:
        return sum(check.points for check in self.checks)

    def __call__(self, *given: Callable, **named: Callable) -> Report:
        functions = dict(zip(self.functions, given, strict=False)) | named
        if len(given) + len(named) != len(self.functions) or functions.keys() != set(self.functions):
            raise TypeError(f"Call it as {self.call_name}({', '.join(self.functions)}).")
        if Exercise.stand_in:
            return Exercise.stand_in(self, functions)
        return self.mark(functions)

    def mark(self, functions: Functions) -> Report:
        with without_side_effects():
            return self.judge({check.name: check.collect(functions) for check in self.checks})

    def judge(self, evidence: Mapping[str, Any]) -> Report:
        """In place of a check's evidence there may be the `Mistake` that kept it from being collected."""
        verdicts: list[Verdict] = []
        for check in self.checks:
            found = evidence.get(check.name, NO_RESULT)
            try:
                mistakes = [found] if isinstance(found, Mistake) else check.judge(found)
            except (LookupError, TypeError, ValueError, AttributeError):  # it came from another process
                mistakes = [NO_RESULT]
            distinct = dict.fromkeys(point_back(mistake, verdicts) for mistake in mistakes)
            verdicts.append(Verdict(check.name, check.points, tuple(distinct)))
        return Report(tuple(verdicts))

    def for_lecturer(self) -> "Exercise":
        return replace(self, checks=[check.for_lecturer() for check in self.checks])

    def for_students(self) -> "Exercise":
        return replace(self, checks=[check.for_students() for check in self.checks])

    def __repr__(self) -> str:
        return f"{self.call_name}({', '.join(self.functions)})"


def point_back(mistake: Mistake, earlier: list[Verdict]) -> Mistake:
    """Blame an earlier check for a mistake that it already names, or that follows from it."""
    if any(check.name == mistake.paid_by and not check.passed for check in earlier):
        advice = "The same slip shows here, and costs no second point."
        return Mistake(f"see the {mistake.paid_by} check", advice, echo=True, costs=False)
    causes = [(check, cause) for check in earlier for cause in check.mistakes if not cause.echo]
    blamed = [(check, cause) for check, cause in causes if str(cause) == str(mistake)]
    if mistake.symptom and not blamed:
        blamed = causes
    if not blamed:
        return mistake
    check, cause = blamed[0]
    return Mistake(f"see the {check.name} check", f"Put that right first ({cause.name}).", echo=True)
