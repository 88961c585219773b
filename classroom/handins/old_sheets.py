"""Open a sheet of an earlier format. Version 1 has a row per file, and version 2 a row per student."""

import re
from collections.abc import Sequence

from ..marking import Exercise
from .csv_table import CsvTable, Row
from .find import entry_of
from .listing import File
from .lms_names import senders

DOUBT = re.compile(r"(Nothing could be run|The grading machine has no module|Python 3.12 allows)[^|]*")
NEW_COLUMNS = ["exercise", "graded", "by hand", "other marks", "look at"]
OF_THE_LAST_RUN = ["score", "out of", "file", "late", "feedback"]  # in version 2
VERDICTS = ("pass", "fail")


def is_old(table: CsvTable, exercises: Sequence[Exercise]) -> bool:
    """The lecturer may have given columns of their own the newer titles."""
    if None in map(table.column, ["student", "exercise", "graded"]):
        return True
    has_marks = any(row[exercise.name].isdecimal() for row in table.rows for exercise in exercises)
    return has_marks and table.column("by hand") is None


def upgrade(table: CsvTable, exercises: Sequence[Exercise]) -> list[str]:
    """Every cell is kept, under "old TITLE" if its own title is needed. Returns what is in doubt."""
    name_students([row for row in table.rows if row["file"] and not row["student"]])
    marks = [marks_in(Row(table, cells), exercises) for cells in table.lines]
    in_sheet = {name for own in marks for name in own}
    checks = [check.name for exercise in exercises for check in exercise.checks]
    not_verdicts = [title for title in checks if any(row[title] not in ("", *VERDICTS) for row in table.rows)]
    for title in [*NEW_COLUMNS, *in_sheet, *not_verdicts]:
        if (column := table.column(title)) is not None:
            table.header[column] = old_title(table, table.header[column])
    moved = {title: old_title(table, title) for title in OF_THE_LAST_RUN}
    for title in ["exercise", "out of", "graded"]:
        table.add_column(title)

    out_of = {exercise.name: exercise.out_of for exercise in exercises}
    lines, doubts = [], []
    for cells, own in zip(table.lines, marks, strict=True):
        old = Row(table, cells)
        if old["student"] and not own and len(in_sheet) == 1:
            old["exercise"] = min(in_sheet)  # the lecturer added this row
        if doubt := doubt_about(old, own):
            doubts.append(f"  {old['student']}: {doubt}")
        if len(own) > 1:
            old["look at"] = doubt
            for title in filter(old.__getitem__, moved):
                old[moved[title]], old[title] = old[title], ""
        lines += [row_for(old, name, mark, out_of[name]) for name, mark in own.items()] or [cells]
    table.lines = lines
    return doubts


def old_title(table: CsvTable, title: str) -> str:
    title = f"old {title}"
    return title if table.column(title) is None else old_title(table, title)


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
        if all(row[check.name] in VERDICTS for check in exercise.checks):
            marks[exercise.name] = str(sum(c.points for c in exercise.checks if row[c.name] == "pass"))
        elif row[exercise.name]:
            marks[exercise.name] = row[exercise.name]
    return marks


def doubt_about(old: Row, marks: dict[str, str]) -> str:
    score = old["score"]
    if score and len(marks) > 1:
        return f"Did you type the old score, {score}, for one of {', '.join(marks)}?"
    if score and list(marks.values()) != [score]:
        return f"The score {score} is taken for your own."
    return ""


def row_for(old: Row, exercise: str, mark: str, out_of: int) -> list[str]:
    row = Row(old.table, list(old.cells))
    row["exercise"], row["graded"] = exercise, mark
    row["score"], row["out of"] = row["score"] or mark, row["out of"] or out_of
    if not mark.isdecimal():  # the grader gives whole points
        row["by hand"] = "yes"
    if doubt := DOUBT.search(row["feedback"]):
        row["look at"] = doubt[0]
    return row.cells
