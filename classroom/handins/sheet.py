"""The grade sheet: a row per student and exercise.

The grader keeps its own mark in `graded`, so a `score` that differs from it is the lecturer's.
"""

import os
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..marking import Exercise
from .old_sheets import upgrade
from .results import Result
from .table import Refused, Row, Table, as_text, number_in

COLUMNS = ["student", "id", "exercise", "score", "out of", "graded", "by hand", "late", "file"]
LAST_COLUMNS = ["other marks", "look at", "feedback"]
SEPARATOR = " | "


def same(text: str) -> str:
    """Some spreadsheets drop a leading apostrophe, and macOS stores accents apart."""
    return unicodedata.normalize("NFC", as_text(text)).strip().lstrip("'")


def is_by_hand(row: Row) -> bool:
    """Emptying the score hands it back to the grader."""
    if not row["score"]:
        return False
    return bool(row["by hand"]) or not row["graded"] or number_in(row["score"]) != number_in(row["graded"])


class Sheet:
    """Without a path, it is kept in memory only."""

    def __init__(self, path: Path | None, exercises: Sequence[Exercise]) -> None:
        self.path, self.exercises = path, exercises
        if path:
            check_writable(path)
        self.table = self.read()

    def read(self) -> Table:
        if not self.path or not self.path.exists() or not self.path.stat().st_size:
            return Table(list(COLUMNS))

        def is_header(cells: list[str]) -> bool:
            return "score" in cells and ("student" in cells or "file" in cells)

        table = Table.read(self.path, "a grade sheet", is_header)
        if table.column("exercise") is None:
            upgrade(table, self.exercises)
        return table

    def save(self) -> None:
        if self.path:
            self.table.write(self.path)

    def exercise_of(self, row: Row) -> str:
        """In a row of their own, the lecturer may give the lecture's number."""
        names = {exercise.lecture: exercise.name for exercise in self.exercises}
        return names.get(int(row["exercise"]), "") if row["exercise"].isdecimal() else row["exercise"].lower()

    def enter(self, results: Sequence[Result]) -> list[Row]:
        """Each result's row. The file is read afresh, as the lecturer may have typed in it meanwhile."""
        self.table = self.read()
        checks = [check.name for result in results for check in result.exercise.checks]
        for title in dict.fromkeys(COLUMNS + checks + LAST_COLUMNS):
            self.table.add_column(title)
        index = defaultdict(list)
        for row in self.table.rows:
            for title in ["student", "file"]:
                index[self.exercise_of(row), title, same(row[title])].append(row)
        rows = [row_of(result, index) or self.new_row(result) for result in results]
        for row, result in zip(rows, results, strict=True):
            fill(row, result)
        return rows

    def new_row(self, result: Result) -> Row:
        row = self.table.add_row()
        row["student"], row["id"] = result.student
        row["exercise"] = result.exercise.name
        return row


def row_of(result: Result, index: dict[tuple[str, str, str], list[Row]]) -> Row | None:
    """By name and id; or else by file, for a spreadsheet turns a name such as 007 into 7."""
    exercise = result.exercise.name
    name, number = result.student
    files = [same(file.label) for file, _ in result.marks]
    named = [row for row in index[exercise, "student", same(name)] if not number or row["id"] == number]
    filed = [row for file in files for row in index[exercise, "file", file]]
    both = [row for row in named if same(row["file"]) in files]
    return next(iter(both + named + filed), None)


def fill(row: Row, result: Result) -> None:
    if not is_by_hand(row):
        row["by hand"] = ""
    elif not row["by hand"]:  # remembered, in case the grader's mark comes to equal it for a time
        row["by hand"] = "yes" if row["graded"] else "row"
    seen = [*row["other marks"].split(SEPARATOR), mark_in(row)]
    if result.tasks:
        seen += [described(file.label, mark.report.score, file.late) for file, mark in result.marks]
    if row["by hand"] == "row":
        row["graded"] = result.marks[0][1].report.score
    elif not earlier_file_wins(row, result):
        enter_best(row, result)
    if not row["by hand"]:
        row["score"] = row["graded"]
    others = [other for other in dict.fromkeys(map(same, seen)) if other not in ("", same(mark_in(row)))]
    row["other marks"] = SEPARATOR.join(others)


def enter_best(row: Row, result: Result) -> None:
    file, mark = result.marks[0]
    row["file"] = file.label
    row["graded"] = mark.report.score
    row["out of"] = mark.report.out_of or ""
    if file.late is not None and row["late"] in ("", "yes", "no"):  # not "excused", say
        row["late"] = "yes" if file.late else "no"
    for check in mark.report.checks:
        row[check.name] = check.verdict
    row["look at"] = result.doubt
    feedback = [mark.report.feedback, mark.causes] if result.tasks else []
    row["feedback"] = SEPARATOR.join(filter(None, [*feedback, result.doubt]))


def earlier_file_wins(row: Row, result: Result) -> bool:
    """The best file counts, even if it came in an earlier download. One that is marked again does not."""
    earlier = number_in(row["graded"])
    if not earlier or same(row["file"]) in ["", *(same(file.label) for file, _ in result.marks)]:
        return False
    file, mark = result.marks[0]
    return (earlier, row["late"] != "yes") > (mark.report.score, not file.late)


def described(file: str, score: object, late: bool | None) -> str:
    return f"{file}: {score} (late)" if late else f"{file}: {score}"


def mark_in(row: Row) -> str:
    if not row["file"] or not row["graded"]:
        return ""
    return described(row["file"], row["graded"], row["late"] == "yes")


def check_writable(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".tsv", ".txt", ""):
        raise Refused(f"--csv {path} would overwrite a hand-in or a workbook; name a .csv file")
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise Refused(f"cannot write {path}")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise Refused(f"cannot write {path}: {error.strerror}") from None
