"""How the marks read: on the terminal, and in each student's feedback file."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..files import write_whole
from ..marking import Exercise
from .csv_table import Row, number_in, printable
from .results import Result
from .sheet import SEPARATOR

FEEDBACK_IN_FULL = 3  # on the terminal, for up to this many rows
Entered = Sequence[tuple[Result, Row]]


def summary(entered: Entered) -> list[str]:
    by_exercise = defaultdict(list)
    for result, row in entered:
        exercise = result.exercise
        title = f"Lecture {exercise.lecture}, {exercise.name}" if exercise.name else "No exercise"
        by_exercise[title].append((result, row))
    lines = []
    for title, own in sorted(by_exercise.items()):
        lines += ["", title, *marks_table(own, in_full=len(entered) <= FEEDBACK_IN_FULL), "", *remarks(own)]
    return lines


def mistakes_of(result: Result, row: Row) -> list[str]:
    """They are not known, if the mark is an earlier file's."""
    _, mark = result.best
    return mark.report.mistake_names if number_in(row["graded"]) == mark.report.score else []


def marks_table(entered: Entered, in_full: bool) -> list[str]:
    width = max(len(name) for name in ["student", *(row["student"] for _, row in entered)])
    lines = [f"{'student':{width}}  score  mistakes"]
    for result, row in entered:
        lines.append(f"{row['student']:{width}}  {row['score']:>5}  {'; '.join(mistakes_of(result, row))}")
        if in_full and row["feedback"]:
            lines += [f"  {part}" for part in row["feedback"].split(SEPARATOR)]
    return lines


def remarks(entered: Entered) -> list[str]:
    full = sum(number_in(row["score"]) == result.exercise.out_of > 0 for result, row in entered)
    mistakes = Counter(name for result, row in entered for name in mistakes_of(result, row))
    lists = defaultdict(list)
    lists["Most common mistakes"] = [f"{count:3}  {name}" for name, count in mistakes.most_common(8)]
    for result, row in entered:
        name = row["student"]
        if row["late"] == "yes" or any(file.late for file, _ in result.marks):
            lists["Late"].append(name if row["late"] == "yes" else f"{name} (an earlier file counts)")
        if row["by hand"]:
            lists["Your own scores, which are kept"].append(f"{name}: {row['score']}, graded {row['graded']}")
        elif row["look at"]:
            lists["Worth a look"].append(f"{name}: {row['look at']}")
        if row["other marks"]:
            lists["Other marks, which do not count"].append(f"{name}: {row['other marks']}")
    lines = [f"{full} of {len(entered)} have full marks."]
    for title, items in lists.items():
        if items:
            lines += [f"{title}:", *(f"  {item}" for item in items)]
    return lines


def without_file(results: Sequence[Result], exercise: Exercise) -> list[str]:
    missing = {result.student for result in results}
    missing -= {result.student for result in results if result.exercise is exercise}
    names = "; ".join(student.name for student in sorted(missing))
    return [f"Worth a look, as they sent nothing for lecture {exercise.lecture}: {names}"] if names else []


def write_feedback(folder: Path, entered: Entered) -> None:
    """From the sheet, so that a score which the lecturer typed is the one that the student reads."""
    for result, row in entered:
        lines = [row["student"], f"File: {row['file']}"]
        exercise = result.exercise
        if exercise.name:
            lines += [
                f"Lecture {exercise.lecture}, {exercise.name}",
                f"Score: {row['score']} of {exercise.out_of}",
                "",
            ]
            lines += [f"{row[check.name]}  {check.name}" for check in exercise.checks if row[check.name]]
        lines += ["", *row["feedback"].split(SEPARATOR)]
        text = "\n".join(map(printable, lines)).strip()
        write_whole(folder / file_name(result), f"{text}\n".encode())


def file_name(result: Result) -> str:
    name = "_".join(filter(None, result.student))
    safe = re.sub(r"[^\w ,-]", "_", name)[:50]
    if safe != name:  # two names must not become one
        safe += f"_{zlib.crc32(ascii(name).encode()):08x}"
    return f"{safe}-{result.exercise.name or 'no-exercise'}.txt"
