"""What a student is told."""

import html
from dataclasses import dataclass

# A verdict is white on a colour of its own, so that it reads in a light theme and in a dark one.
BACKGROUNDS = {"pass": "#007070", "fail": "#b3203c"}


@dataclass(frozen=True)
class Mistake:
    name: str  # the same for everyone who makes it, so that a class can be tallied
    advice: str
    symptom: bool = False  # an earlier mistake would cause this too
    paid_by: str = ""  # if the check of this name failed, the same slip has cost its point already
    echo: bool = False  # it only points back to an earlier check
    costs: bool = True  # or else it is a remark, and the check passes

    def __str__(self) -> str:
        return f"{self.name}. {self.advice}"


@dataclass(frozen=True)
class Verdict:
    """One check's result."""

    name: str
    points: int
    mistakes: tuple[Mistake, ...]

    @property
    def passed(self) -> bool:
        return not any(mistake.costs for mistake in self.mistakes)

    @property
    def verdict(self) -> str:
        return "pass" if self.passed else "fail"

    @property
    def feedback(self) -> str:
        return " Also: ".join(map(str, self.mistakes))

    def as_html(self) -> str:
        style = f"color: white; background-color: {BACKGROUNDS[self.verdict]}; padding: 1px 6px"
        feedback = f": {html.escape(self.feedback)}" if self.mistakes else ""
        return f'<p><b style="{style}">{self.verdict}</b> <b>{html.escape(self.name)}</b>{feedback}</p>'


@dataclass(frozen=True, repr=False)
class Report:
    checks: tuple[Verdict, ...]

    @property
    def score(self) -> int:
        return sum(check.points for check in self.checks if check.passed)

    @property
    def out_of(self) -> int:
        return sum(check.points for check in self.checks)

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def feedback(self) -> str:
        return " | ".join(f"{check.name}: {check.feedback}" for check in self.checks if check.mistakes)

    @property
    def mistake_names(self) -> list[str]:
        return list(dict.fromkeys(m.name for check in self.checks for m in check.mistakes if not m.echo))

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        lines = [f"{check.verdict}  {check.name:9} {check.feedback}".rstrip() for check in self.checks]
        return "\n".join([f"Score: {self.score} of {self.out_of}", *lines])

    def _repr_html_(self) -> str:
        rows = "".join(check.as_html() for check in self.checks)
        heading = f"<p><b>Score: {self.score} of {self.out_of}</b></p>"
        return f'<div class="mathjax_ignore tex2jax_ignore" style="font-size: 1.15em">{heading}{rows}</div>'
