"""The usual check: one function on fixed cases, against a key of numbers.

The key is worked out from a model answer, and from its known slips. Students get only the key.
"""

import copy
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .attempt import Attempt, as_numbers, attempt, problem_in
from .exercise import Functions
from .report import Mistake

Case = dict[str, Any]  # the arguments, in order
Key = list[tuple[list[Mistake], list[np.ndarray]]]  # slips, and each case's result with them; first with none
CHANGED = Mistake("inputs changed", "`-=` and its kin overwrite the caller's arrays. Make new ones.")


class Slip:
    """A known mistake, and the options that make the model answer commit it."""

    def __init__(self, name: str, advice: str, **options: Any) -> None:
        self.mistake, self.options = Mistake(name, advice), options


def close(value: Any, expected: np.ndarray, tolerance: float) -> bool:
    if value is None or np.shape(value) != expected.shape:
        return False
    return bool(np.abs(value - expected).max() <= tolerance * (np.abs(expected).max() + 1e-3))


def rounded(values: Any) -> str:
    text = np.array2string(np.asarray(values) + 0.0, precision=6, separator=", ", suppress_small=True)
    return text.replace("\n", "")


def plainly(function: Callable, *arguments: object) -> object:
    return function(*arguments)


@dataclass
class Cases:
    function: str
    cases: Sequence[Case]
    model: Callable | None = None
    slips: Sequence[Slip] = ()
    hidden: Sequence[Case] = ()  # added in class grading
    points: int = 1
    name: str = ""  # by default, the function's
    tolerance: float = 1e-5
    slips_at_once: int = 2
    keeps_inputs: bool = False  # whether changing an argument is a mistake
    caller: Callable[..., object] = plainly  # hands the arguments over, as tensors say
    given_key: Key | None = None  # in place of the model and its slips

    def __post_init__(self) -> None:
        self.name = self.name or self.function

    def for_lecturer(self) -> "Cases":
        return replace(self, cases=[*self.cases, *self.hidden], hidden=())

    def slip_sets(self) -> Iterator[Sequence[Slip]]:
        """Fewest first. Slips that set the same option cannot be made together."""
        for count in range(self.slips_at_once + 1):
            for slips in itertools.combinations(self.slips, count):
                options = [option for slip in slips for option in slip.options]
                if len(options) == len(set(options)):
                    yield slips

    def results(self, slips: Sequence[Slip]) -> list[np.ndarray]:
        assert self.model
        options = {option: value for slip in slips for option, value in slip.options.items()}
        with np.errstate(all="ignore"):
            return [
                as_numbers(self.model(**copy.deepcopy(case), **options)).astype(float) for case in self.cases
            ]

    @cached_property
    def expected(self) -> list[np.ndarray]:
        return self.given_key[0][1] if self.given_key else self.results([])

    @cached_property
    def key(self) -> Key:
        return self.given_key or [
            ([s.mistake for s in slips], self.results(slips)) for slips in self.slip_sets()
        ]

    def collect(self, functions: Functions) -> list[Attempt]:
        answers = []
        for case in self.cases:
            arguments = copy.deepcopy(list(case.values()))
            answer = attempt(self.function, self.caller, functions[self.function], *arguments)
            answers.append(answer | {"changed": not all(map(np.array_equal, arguments, case.values()))})
        return answers

    def wrong(self, answers: list[Attempt]) -> list[int]:
        pairs = enumerate(zip(answers, self.expected, strict=True))
        return [n for n, (answer, right) in pairs if not close(answer.get("value"), right, self.tolerance)]

    def judge(self, answers: list[Attempt]) -> list[Mistake]:
        wrong, changed = self.wrong(answers), self.keeps_inputs and any(a["changed"] for a in answers)
        return (self.diagnose(wrong, answers) if wrong else []) + ([CHANGED] if changed else [])

    def diagnose(self, wrong: list[int], answers: list[Attempt]) -> list[Mistake]:
        if problem := problem_in(answers):
            return [problem]
        if slips := self.slips_in(answers):
            return slips
        same_shape = np.shape(answers[wrong[0]]["value"]) == self.expected[wrong[0]].shape
        return [Mistake("wrong value" if same_shape else "wrong shape", self.example(wrong[0], answers))]

    def slips_in(self, answers: list[Attempt]) -> list[Mistake]:
        """The fewest known slips that give the student's numbers, give or take an epsilon in a divisor."""
        values = [np.array(answer["value"]) for answer in answers]
        for mistakes, results in self.key:
            pairs = zip(values, results, strict=True)
            if all(close(value, result, 5e-3) or not np.isfinite(result).all() for value, result in pairs):
                return mistakes
        return []

    def example(self, number: int, answers: list[Attempt]) -> str:
        given = ", ".join(
            f"{name} = {np.asarray(value).tolist()}" for name, value in self.cases[number].items()
        )
        expected, actual = rounded(self.expected[number]), rounded(answers[number]["value"])
        return f"For {given}: expected {expected}, actual {actual}."
