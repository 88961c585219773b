"""Open a sheet of an earlier format. Version 1 has a row per file, and version 2 a row per student."""

import itertools
import re
from collections.abc import Sequence

from ..marking import Exercise
from .platforms import senders
from .table import Row, Table, number_in

DOUBT = re.compile(r"(Nothing could be run|The grading machine has no module|Python 3.12 allows)[^|]*")


def upgrade(table: Table, exercises: Sequence[Exercise]) -> None:
    """Every cell is kept, and a score that the lecturer typed stays theirs."""
    if table.column("student") is None or any(not row["student"] for row in table.rows):
        name_students([row for row in table.rows if row["file"] and not row["student"]])
    marks = [marks_in(Row(table, cells), exercises) for cells in table.lines]
    old_columns = {table.column(exercise.name) for exercise in exercises}
    table.keep_columns(lambda number: number not in old_columns)
    for title in ["exercise", "out of", "graded"]:
        table.add_column(title)

    by_name = {exercise.name: exercise for exercise in exercises}
    in_sheet = {name for own in marks for name in own}
    lines = []
    for cells, own in zip(table.lines, marks, strict=True):
        row = Row(table, cells)
        if not own and row["student"] and len(in_sheet) == 1:  # the lecturer added it
            (row["exercise"],) = in_sheet
        lines += split(row, own, by_name) if own else [cells]
    table.lines = lines


def name_students(rows: list[Row]) -> None:
    entries = ["".join(row["file"].lstrip("'").partition("/")[:2]) for row in rows]
    _, uploads = senders(dict.fromkeys(entries))
    for row, entry in zip(rows, entries, strict=True):
        row["student"], row["id"] = uploads[entry].student


def marks_in(row: Row, exercises: Sequence[Exercise]) -> dict[str, str]:
    """The grader's own, by exercise: version 2 has a column for each, and version 1 has its verdicts."""
    marks = {}
    for exercise in exercises:
        if all(row[check.name] in ("pass", "fail") for check in exercise.checks):
            marks[exercise.name] = str(sum(c.points for c in exercise.checks if row[c.name] == "pass"))
        elif row[exercise.name]:
            marks[exercise.name] = row[exercise.name]
    return marks


def split(old: Row, marks: dict[str, str], exercises: dict[str, Exercise]) -> list[list[str]]:
    """A row for each exercise. The old score was the total of those that were graded last."""
    points = {name: sum(check.points for check in exercises[name].checks) for name in marks}
    groups = [group for size in range(len(marks)) for group in itertools.combinations(marks, size + 1)]
    latest = [group for group in groups if sum(map(points.__getitem__, group)) == number_in(old["out of"])]
    totals = [sum(number_in(marks[name]) or 0 for name in group) for group in latest or groups]
    candidates = {name for group in latest or groups for name in group}
    typed = old["score"] if number_in(old["score"]) not in totals else ""

    rows = []
    for name, mark in marks.items():
        row = Row(old.table, list(old.cells))
        row["exercise"], row["out of"], row["graded"], row["score"] = name, points[name], mark, mark
        if name not in candidates:
            row["file"] = row["late"] = row["feedback"] = ""
        elif typed and len(candidates) == 1 and (len(marks) == 1 or (number_in(typed) or 0) <= points[name]):
            row["score"], typed = typed, ""
        if doubt := DOUBT.search(row["feedback"]):
            row["look at"] = doubt[0]
        rows.append(row.cells)
    return [*rows, old.cells] if typed else rows  # a total that belongs to no one exercise keeps its row
