"""Open a sheet of an earlier format. Version 1 has a row per file, and version 2 a row per student."""

import itertools
import re
from collections.abc import Sequence

from ..marking import Exercise
from .find import entry_of
from .listing import File
from .platforms import senders
from .table import Row, Table, number_in

DOUBT = re.compile(r"(Nothing could be run|The grading machine has no module|Python 3.12 allows)[^|]*")


def upgrade(table: Table, exercises: Sequence[Exercise]) -> None:
    """Every cell is kept, and a score that the lecturer typed stays theirs."""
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
        if row["student"] and not own and not row["exercise"] and len(in_sheet) == 1:
            row["exercise"] = min(in_sheet)  # the lecturer added this row
        lines += split(row, own, by_name) if own else [cells]
    table.lines = lines


def name_students(rows: list[Row]) -> None:
    entries = [entry_of(File(tuple(row["file"].lstrip("'").split("/")))) for row in rows]
    _, uploads = senders(set(entries))
    for row, entry in zip(rows, entries, strict=True):
        student = uploads[entry].student
        row["student"], row["id"] = student.name, row["id"] or student.id


def marks_in(row: Row, exercises: Sequence[Exercise]) -> dict[str, str]:
    """The grader's own, by exercise: version 2 has a column for each, and version 1 has its verdicts."""
    marks = {}
    for exercise in exercises:
        if all(row[check.name] in ("pass", "fail") for check in exercise.checks):
            marks[exercise.name] = str(sum(c.points for c in exercise.checks if row[c.name] == "pass"))
        elif row[exercise.name]:
            marks[exercise.name] = row[exercise.name]
    return marks


def graded_last(old: Row, marks: dict[str, str], exercises: dict[str, Exercise]) -> list[tuple[str, ...]]:
    """The old score added up only the exercises of the latest run. These are the sets that fit `out of`."""
    sets = [names for size in range(len(marks)) for names in itertools.combinations(marks, size + 1)]
    out_of = number_in(old["out of"])
    return [names for names in sets if sum(exercises[name].out_of for name in names) == out_of] or sets


def split(old: Row, marks: dict[str, str], exercises: dict[str, Exercise]) -> list[list[str]]:
    """A row for each exercise; and the old row too, if its score was typed and belongs to none of them."""
    sets = graded_last(old, marks, exercises)
    latest = {name for names in sets for name in names}
    rows = {}
    for name, mark in marks.items():
        row = rows[name] = Row(old.table, list(old.cells))
        row["exercise"], row["out of"] = name, exercises[name].out_of
        row["graded"] = row["score"] = mark
        if not mark.isdecimal():  # the grader gives whole points
            row["by hand"] = "yes"
        if name not in latest:
            row["file"] = row["late"] = row["feedback"] = ""
        if doubt := DOUBT.search(row["feedback"]):
            row["look at"] = doubt[0]
    lines = [row.cells for row in rows.values()]

    score = number_in(old["score"])
    totals = [sum(number_in(marks[name]) or 0 for name in names) for names in sets]
    if not old["score"] or score in totals:
        return lines
    name = min(latest)
    if len(marks) == 1 or (len(latest) == 1 and (score or 0) <= exercises[name].out_of):
        rows[name]["score"] = old["score"]
        return lines
    return [*lines, old.cells]
