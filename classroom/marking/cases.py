"""The lecturer's form of a check, whose key is worked out from a model answer and its known slips.

Students do not get this file.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .attempt import Unavailable, as_numbers, attempting
from .keyed import Case, Key, Keyed, Results, arguments_of
from .report import Mistake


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
class Cases(Keyed):
    model: Callable
    slips: Sequence[Slip] = ()
    hidden: Sequence[Case] = ()  # added in class grading
    slips_at_once: int = 2

    def for_lecturer(self) -> "Cases":
        return replace(self, cases=[*self.cases, *self.hidden], hidden=())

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
