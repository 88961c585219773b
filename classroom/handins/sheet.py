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
    if row["by hand"].lower() in ("yes", "row") or not row["graded"]:
        return True
    return number_in(row["score"]) != number_in(row["graded"])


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
        if table.column("graded") is None:
            upgrade(table, self.exercises)
        return table

    def save(self) -> None:
        if self.path:
            self.table.write(self.path)

    def exercise_of(self, row: Row) -> str:
        """The lecturer may also give the lecture's number. Empty, if there is no such exercise."""
        typed = row["exercise"].lower()
        for exercise in self.exercises:
            if typed == exercise.name or number_in(typed) == exercise.lecture:
                return exercise.name
        return ""

    def enter(self, results: Sequence[Result]) -> list[Row]:
        """Each result's row. The file is read afresh, as the lecturer may have typed in it meanwhile."""
        self.table = self.read()
        checks = [check.name for result in results for check in result.exercise.checks]
        for title in dict.fromkeys(COLUMNS + checks + LAST_COLUMNS):
            self.table.add_column(title)
        rows = self.rows_of(results)
        for row, result in zip(rows, results, strict=True):
            fill(row, result)
        return rows

    def rows_of(self, results: Sequence[Result]) -> list[Row]:
        """The surest matches are made first, and no row serves two students."""
        free = dict(enumerate(self.table.rows))
        index = defaultdict(list)
        for place, row in free.items():
            for key in keys_of_row(row):
                index[self.exercise_of(row), *key].append(place)
        found: dict[int, Row] = {}
        for way in ["name and file", "file", "name", "id"]:
            for number, result in enumerate(results):
                places = [place for key in keys_of(result, way) for place in index[key] if place in free]
                if places and number not in found:
                    found[number] = free.pop(places[0])
        return [found.get(number) or self.table.add_row() for number in range(len(results))]


def keys_of_row(row: Row) -> list[tuple[str, ...]]:
    name, file = same(row["student"]), same(row["file"])
    keys = [("name and file", name, file), ("file", file), ("name", name, row["id"]), ("name", name, "")]
    # In a row that the lecturer added, a member's id can be a team's too.
    if row["graded"] and row["by hand"] != "row":
        keys.append(("id", row["id"]))
    return keys


def keys_of(result: Result, way: str) -> list[tuple[str, ...]]:
    """A name alone would not do: a spreadsheet turns 007 into 7, and people change theirs."""
    name, number = same(result.student.name), result.student.id
    files = [same(file.label) for file, _ in result.marks]
    keys: dict[str, list[tuple[str, ...]]] = {
        "name and file": [(name, file) for file in files],
        "file": [(file,) for file in files],
        "name": [(name, number)],
        "id": [(number,)] if number else [],
    }
    return [(result.exercise.name, way, *key) for key in keys[way]]


def fill(row: Row, result: Result) -> None:
    if result.student.id or not row["student"]:
        row["student"], row["id"] = result.student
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
        row["look at"] = result.doubt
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
    row["look at"] = result.doubt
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
