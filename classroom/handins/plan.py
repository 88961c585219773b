"""Which file counts for which exercise: the rows of the sheet, before anything has run."""

from collections.abc import Iterator, Sequence

from ..marking import Mistake
from .assignment import Assignment
from .find import File, Handin
from .results import NOT_USED, Result
from .run import Mark, Task

Row = tuple[Result, list[Task]]


def row_for(
    handin: Handin, assignments: Sequence[Assignment], chosen: Sequence[int], only: File | None = None
) -> Row:
    result, tasks, passed_over = Result(handin.student, [], handin.source), [], list[str]()
    for number in chosen:
        assignment, candidates = assignments[number], [only] if only else handin.candidates(number)
        if candidates:
            result.files.append(candidates[0])
            companions = [
                file for file in handin.files if file not in candidates and file.path.suffix != ".ipynb"
            ]
            tasks.append(Task(assignment, candidates[0], companions))
            passed_over += [file.label for file in candidates[1:] if file.efforts[number] == 2]
        result.marks[assignment.exercise.name] = nothing_to_run(handin, assignment)  # until it has run
    broken = [
        file.label for file in handin.files if file.problem and file.path.suffix.lower() in (".ipynb", ".zip")
    ]
    if result.files and passed_over + broken:
        result.note = f"{NOT_USED}: {'; '.join(dict.fromkeys(passed_over + broken))}"
    result.files = result.files or [likeliest(handin)]
    return result, tasks


def likeliest(handin: Handin) -> File:
    """Of files that hold no exercise, the one that was meant to."""
    nothing = File(handin.source, handin.student.name, "", problem="The folder is empty.")
    return max(
        handin.files or [nothing],
        key=lambda f: (f.path.suffix.lower() in (".ipynb", ".zip"), f.problem != "", f.order),
    )


def nothing_to_run(handin: Handin, assignment: Assignment) -> Mark:
    exercise, problem = assignment.exercise, likeliest(handin).problem
    reason = Mistake("not written yet", f"Nothing that was sent defines {exercise.functions[0]}.")
    if not any(any(file.efforts) for file in handin.files) and problem:
        reason = Mistake("unreadable file", problem)
    return Mark(
        exercise.judge({check.name: reason for check in exercise.checks}), doubt="Nothing could be run."
    )


def rows_for(
    handins: Sequence[Handin], assignments: Sequence[Assignment], chosen: Sequence[int], by_file: bool
) -> Iterator[Row]:
    """One per student. A sheet `by_file` has one for each answered file in a plain folder."""
    for handin in handins:
        answered = [file for file in handin.candidates(0) if file.efforts[0] == 2]
        if by_file and len(answered) > 1 and not handin.student.platform:
            yield from (row_for(handin, assignments, chosen, only=file) for file in answered)
        else:
            yield row_for(handin, assignments, chosen)
