"""The usual check: one function on fixed cases, against a model answer and its known slips."""

import copy
import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np

from .attempt import Attempt, Unavailable, as_numbers, attempt, attempting, problem_in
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


def model_answer(function: Callable[..., Any]) -> Callable[..., Any]:
    """Marks a function that the checks may call, and a student's answer may not."""

    @functools.wraps(function)
    def guarded(*arguments: Any, **options: Any) -> Any:
        if attempting.get():
            raise Unavailable(Mistake("uses the check's code", "The check needs to run your own working."))
        return function(*arguments, **options)

    return guarded


class Slip:
    """A known mistake, and the options that make the model answer commit it."""

    def __init__(self, name: str, advice: str, **options: Any) -> None:
        self.mistake, self.options = Mistake(name, advice), options


@dataclass
class Cases:
    function: str
    cases: Sequence[Case]
    model: Any  # the students' version has none
    slips: Sequence[Slip] = ()
    hidden: Sequence[Case] = ()  # added in class grading
    slips_at_once: int = 2
    _: KW_ONLY
    points: int = 1
    name: str = ""  # by default, the function's
    tolerance: float = 1e-5
    keeps_inputs: bool = False  # whether changing an argument is a mistake
    errors: Mapping[str, Sequence[str]] = field(default_factory=dict)  # an error's words: name and advice
    caller: Callable[..., object] = operator.call  # hands the arguments over, as tensors say
    diagnosis: Callable[["Cases", list[Attempt]], list[Mistake]] | None = None  # in place of `diagnose`

    def __post_init__(self) -> None:
        self.name = self.name or self.function

    def for_lecturer(self) -> "Cases":
        return replace(self, cases=[*self.cases, *self.hidden], hidden=())

    def for_students(self) -> "Cases":
        """It has the results of the model and of its slips, and nothing that worked them out."""
        theirs = replace(self, model=None, slips=(), hidden=())
        theirs.expected, theirs.key = self.expected, self.key
        return theirs

    def slip_sets(self) -> Iterator[Sequence[Slip]]:
        """Fewest first. Slips that set the same option cannot be made together."""
        for count in range(1, self.slips_at_once + 1):
            for slips in itertools.combinations(self.slips, count):
                options = [option for slip in slips for option in slip.options]
                if len(options) == len(set(options)):
                    yield slips

    def results(self, slips: Sequence[Slip]) -> Results:
        options = {option: value for slip in slips for option, value in slip.options.items()}
        with np.errstate(all="ignore"):
            results = [self.model(**arguments_of(case), **options) for case in self.cases]
        return [as_numbers(result).astype(float) for result in results]

    @functools.cached_property
    def expected(self) -> Results:
        return self.results([])

    @functools.cached_property
    def key(self) -> Key:
        return [([slip.mistake for slip in slips], self.results(slips)) for slips in self.slip_sets()]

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
