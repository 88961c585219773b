"""The usual check: one function on fixed cases, against a key of numbers."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from .attempt import Attempt, attempt, problem_in
from .exercise import Functions
from .report import Mistake

Case = dict[str, Any]  # the arguments in order, and perhaps a "hint" to show when this case fails
Results = list[np.ndarray]  # one for each case
Key = list[tuple[list[Mistake], Results]]  # sets of slips, fewest first, and what an answer with them returns

CHANGED = Mistake("inputs changed", "`-=` and its kin overwrite the caller's arrays. Make new ones.")
ROUGHLY = 5e-3  # enough to recognise a slip, give or take an epsilon in a divisor


def close(value: Any, expected: np.ndarray, tolerance: float) -> bool:
    if value is None or np.shape(value) != expected.shape:
        return False
    return bool(np.abs(value - expected).max() <= tolerance * (np.abs(expected).max() + 1e-3))


def rounded(values: Any) -> str:
    array = np.asarray(values)
    return str((array.round(6) + 0.0 if array.dtype == float else array).tolist())  # + 0.0 turns -0 into 0


def arguments_of(case: Case) -> dict[str, Any]:
    """A copy, which an answer is free to spoil."""
    return {name: copy.copy(value) for name, value in case.items() if name != "hint"}


def plainly(function: Callable, *arguments: object) -> object:
    return function(*arguments)


@dataclass
class Keyed(ABC):
    function: str
    cases: Sequence[Case]
    _: KW_ONLY
    points: int = 1
    name: str = ""  # by default, the function's
    tolerance: float = 1e-5
    keeps_inputs: bool = False  # whether changing an argument is a mistake
    errors: Mapping[str, Sequence[str]] = field(default_factory=dict)  # an error's words: name and advice
    caller: Callable[..., object] = plainly  # hands the arguments over, as tensors say
    diagnosis: Callable[["Keyed", list[Attempt]], list[Mistake]] | None = None  # in place of `diagnose`

    def __post_init__(self) -> None:
        self.name = self.name or self.function

    @property
    @abstractmethod
    def expected(self) -> Results: ...

    @property
    @abstractmethod
    def key(self) -> Key: ...

    def for_lecturer(self) -> "Keyed":
        return self

    def collect(self, functions: Functions) -> list[Attempt]:
        answers = []
        for case in self.cases:
            arguments = arguments_of(case)
            answer = attempt(self.function, self.caller, functions[self.function], *arguments.values())
            kept = all(np.array_equal(value, case[name]) for name, value in arguments.items())
            answers.append(answer | {"changed": not kept})
        return answers

    def wrong(self, answers: list[Attempt]) -> list[int]:
        pairs = enumerate(zip(answers, self.expected, strict=True))
        return [n for n, (answer, right) in pairs if not close(answer.get("value"), right, self.tolerance)]

    def judge(self, answers: list[Attempt]) -> list[Mistake]:
        mistakes = []
        if self.wrong(answers):
            mistakes += self.diagnosis(self, answers) if self.diagnosis else self.diagnose(answers)
        if self.keeps_inputs and any(answer["changed"] for answer in answers):
            mistakes.append(CHANGED)
        return mistakes

    def diagnose(self, answers: list[Attempt]) -> list[Mistake]:
        if problem := problem_in(answers):
            for words, (name, advice) in self.errors.items():
                if words in problem.advice:
                    return [Mistake(name, f"{advice} It {problem}")]
            return [problem]
        values = [np.array(answer["value"]) for answer in answers]
        if resemble(values, self.expected):
            return [Mistake("slightly off", f"Do you add an epsilon, or round? {self.example(answers)}")]
        for mistakes, results in self.key:
            if resemble(values, results):
                return mistakes
        same_shapes = list(map(np.shape, values)) == list(map(np.shape, self.expected))
        return [Mistake("wrong value" if same_shapes else "wrong shape", self.example(answers))]

    def example(self, answers: list[Attempt]) -> str:
        """The smallest case that fails."""
        number = min(
            self.wrong(answers), key=lambda n: sum(map(np.size, arguments_of(self.cases[n]).values()))
        )
        case = self.cases[number]
        given = ", ".join(f"{name}={rounded(value)}" for name, value in arguments_of(case).items())
        expected = rounded(self.expected[number])
        actual = rounded(answers[number]["value"])
        return f"{case.get('hint', '')} For {given}: expected {expected}, actual {actual}.".lstrip()


def resemble(values: Results, results: Results) -> bool:
    """A case on which a slip divides by zero says nothing either way."""
    pairs = zip(values, results, strict=True)
    return all(close(value, result, ROUGHLY) or not np.isfinite(result).all() for value, result in pairs)
