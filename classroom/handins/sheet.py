"""The grade sheet: a row per student and exercise.

The grader keeps its own mark in `graded`, so a `score` that differs from it is the lecturer's.
"""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from ..files import unused_name, write_whole
from ..marking import Exercise
from .csv_table import CsvTable, Refused, Row, number_in, same
from .old_sheets import is_old, upgrade
from .results import Result
from .whose_row import Index

COLUMNS = ["student", "id", "exercise", "score", "out of", "graded", "by hand", "late", "file"]
LAST_COLUMNS = ["other marks", "look at", "feedback"]
SEPARATOR = " | "


def is_header(cells: list[str]) -> bool:
    return "score" in cells and ("student" in cells or "file" in cells)


def is_by_hand(row: Row) -> bool:
    """Emptying the score hands it back to the grader."""
    if not row["score"]:
        return False
    if row["by hand"].lower() in ("yes", "row") or not row["graded"]:
        return True
    return number_in(row["score"]) != number_in(row["graded"])


class Sheet:
    def __init__(self, path: Path, exercises: Sequence[Exercise]) -> None:
        self.path, self.exercises = path, exercises
        check_writable(path)
        # Another run waits from `enter` to `save`, or one would write over the other's rows.
        self.lock = FileLock(path.with_name(f".{path.name}.lock"))
        self.read()

    def read(self) -> None:
        self.table = CsvTable(list(COLUMNS))
        self.upgrade_doubts: list[str] | None = None  # a list, if the file is of an earlier format
        if self.path.exists() and self.path.stat().st_size:
            self.table = CsvTable.read(self.path, "a grade sheet", is_header)
            if is_old(self.table, self.exercises):
                self.upgrade_doubts = upgrade(self.table, self.exercises)

    def save(self) -> list[str]:
        """Returns what the lecturer should know."""
        lines = [f"Written: {self.path}"]
        if self.upgrade_doubts is not None:
            kept = unused_name(self.path.with_stem(f"{self.path.stem}-old"))
            write_whole(kept, self.path.read_bytes())
            lines += [f"It was of an earlier format, and is kept as it was in {kept}.", *self.upgrade_doubts]
        self.table.write(self.path)
        return lines

    def exercise_of(self, row: Row) -> str:
        """The lecturer may also give the lecture's number. Empty, if there is no such exercise."""
        typed = row["exercise"].lower()
        for exercise in self.exercises:
            if typed == exercise.name or number_in(typed) == exercise.lecture:
                return exercise.name
        return ""

    def enter(self, results: Sequence[Result]) -> list[Row]:
        """Each result's row. The file is read afresh, as the lecturer may have typed in it meanwhile."""
        self.read()
        checks = [check.name for result in results for check in result.exercise.checks]
        for title in dict.fromkeys(COLUMNS + checks + LAST_COLUMNS):
            self.table.add_column(title)
        index = Index([(self.exercise_of(row), row) for row in self.table.rows], results)
        sure = list(map(index.sure, results))
        taken = set(sure)
        rows = [row or self.table.add_row() for row in sure]
        for result, row in zip(results, rows, strict=True):
            fill(row, result)
            if row in taken:
                continue
            for other in index.near(result):  # a new row and its near matches name each other
                if other not in taken:
                    add_to(row, "look at", f"Is this the same student as {who(other)}?")
                    add_to(other, "other marks", f"see also the row of {who(row)}")
        return rows


def who(row: Row) -> str:
    return f"{row['student']} ({row['id'] or row['file']})"


def add_to(row: Row, title: str, text: str) -> None:
    row[title] = SEPARATOR.join(filter(None, [row[title], text]))


def set_doubt(row: Row, doubt: str) -> None:
    """A question for the lecturer stays until they delete it."""
    row["look at"] = SEPARATOR.join(part for part in row["look at"].split(SEPARATOR) if part.endswith("?"))
    add_to(row, "look at", doubt)


def fill(row: Row, result: Result) -> None:
    row["student"] = row["student"] or result.student.name
    row["id"] = row["id"] or result.student.id
    row["exercise"] = row["exercise"] or result.exercise.name
    if not is_by_hand(row):
        row["by hand"] = ""
    elif row["by hand"] != "row":  # remembered, in case the grader's mark comes to equal it for a time
        row["by hand"] = "yes" if row["graded"] else "row"

    seen = [*row["other marks"].split(SEPARATOR), mark_in(row)]
    seen += [described(file.label, mark.report.score, file.late) for file, mark in result.marks]
    if row["by hand"] == "row":
        row["graded"] = result.best[1].report.score
    elif not earlier_mark_stays(row, result):
        enter_best(row, result)
    elif result.damaged and row["graded"] != row["out of"]:
        set_doubt(row, result.doubt)
    if not row["by hand"]:
        row["score"] = row["graded"]
    others = [other for other in dict.fromkeys(map(same, seen)) if other not in ("", same(mark_in(row)))]
    row["other marks"] = SEPARATOR.join(others)


def enter_best(row: Row, result: Result) -> None:
    file, mark = result.best
    row["file"] = file.label
    row["graded"] = mark.report.score
    row["out of"] = mark.report.out_of or ""
    if file.late is not None and row["late"] in ("", "yes", "no"):  # not "excused", say
        row["late"] = "yes" if file.late else "no"
    for check in mark.report.checks:
        row[check.name] = check.verdict
    set_doubt(row, result.doubt)
    feedback = [mark.report.feedback, mark.causes] if result.tasks else []
    row["feedback"] = SEPARATOR.join(filter(None, [*feedback, result.doubt]))


def earlier_mark_stays(row: Row, result: Result) -> bool:
    """The best file counts, even one from an earlier download. One that is run again gets its new mark."""
    earlier = number_in(row["graded"]) or 0
    if earlier == 0 or any(same(task.file.label) == same(row["file"]) for task in result.tasks):
        return False
    file, mark = result.best
    if earlier == mark.report.score:
        return bool(file.late) and row["late"] != "yes"
    return earlier > mark.report.score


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
