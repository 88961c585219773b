"""One student's result for one exercise: every file that names the exercise is run, and the best counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..marking import Exercise, Mistake
from .assignment import Assignment, words
from .listing import File
from .lms_names import Student
from .read import Unreadable, code_sources
from .run import Mark, Task, nothing_earned

MAX_TASKS = 50  # for one student and exercise
NO_EXERCISE = Exercise("", lecture=0, functions=[], checks=[])


@dataclass(eq=False)
class Result:
    student: Student
    exercise: Exercise
    tasks: list[Task]
    not_run: list[File]  # each with its problem
    damaged: bool  # whether a notebook or a zip could not be read

    @property
    def finished(self) -> bool:
        return all(task.mark for task in self.tasks)

    @property
    def marks(self) -> list[tuple[File, Mark]]:
        """The one that counts comes first."""
        if not self.tasks:
            report = nothing_earned(self.exercise, Mistake("nothing to run", ""))
            return [(self.not_run[0], Mark(report))]
        return sorted(((task.file, task.mark) for task in self.tasks if task.mark), key=rank, reverse=True)

    @property
    def best(self) -> tuple[File, Mark]:
        return self.marks[0]

    @property
    def doubt(self) -> str:
        """Why the student may deserve more than this."""
        if self.tasks and self.best[1].report.passed:
            return ""
        doubts = [mark.doubt for _, mark in self.marks if mark.doubt]
        doubts += [f"{file.label} was not run. {file.problem}" for file in self.not_run]
        return " ".join(doubts[:3])


def rank(marked: tuple[File, Mark]) -> tuple:
    """Of equal marks, the one on time; then an attempt before a blank; then the latest upload."""
    file, mark = marked
    blanks = sum(one.name == "not written yet" for check in mark.report.checks for one in check.mistakes)
    return mark.report.score, not file.late, -blanks, file.order, file.suffix != ".py"


def results_for(
    student: Student, files: list[File], assignments: Sequence[Assignment], wanted: Sequence[Assignment]
) -> list[Result]:
    """One for each exercise that is `wanted` or, if none is, for each that this student's files name."""
    tasks: dict[Assignment, list[Task]] = {assignment: [] for assignment in assignments}
    broken: list[File] = []
    others: list[File] = []
    for file in files:
        try:
            named = assignments_named_in(file, assignments)
        except Unreadable as error:
            kind = broken if file.suffix in (".ipynb", ".zip") else others
            kind.append(replace(file, problem=str(error)))
            continue
        for assignment in named:
            tasks[assignment].append(Task(assignment, file, files))
        lectures = " and ".join(f"lecture {assignment.exercise.lecture}" for assignment in named)
        others.append(replace(file, problem=f"It names the exercise of {lectures or 'no lecture'}."))

    results = []
    for assignment in wanted or [one for one in assignments if tasks[one]]:
        own = tasks[assignment]
        surplus = [replace(task.file, problem=f"The limit is {MAX_TASKS} files.") for task in own[MAX_TASKS:]]
        not_run = broken + (surplus if own else others)
        results.append(Result(student, assignment.exercise, own[:MAX_TASKS], not_run, bool(broken)))
    return results or [Result(student, NO_EXERCISE, [], broken + others, bool(broken))]


def assignments_named_in(file: File, assignments: Sequence[Assignment]) -> list[Assignment]:
    if not file.path:
        raise Unreadable(file.problem)
    code = "\n".join(code_sources(file.path, file.suffix))
    its_words = words(code)
    return [assignment for assignment in assignments if assignment.is_named_in(code, its_words)]


def sent_by_most(results: Sequence[Result]) -> list[Exercise]:
    """The exercises of more than half of those who sent any."""
    sent = [result for result in results if result.tasks]
    half = len({result.student for result in sent}) / 2
    return [
        exercise for exercise, count in Counter(result.exercise for result in sent).items() if count > half
    ]
