"""The grade sheet. A regrade updates its own rows and columns, and keeps every other."""

import os
import tempfile
import unicodedata
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from .results import NOT_USED, Result
from .table import Refused, Table, as_text, get, put


def same(text: str) -> str:
    """Spreadsheets drop a leading apostrophe or leading zeros, and macOS stores accents apart."""
    return unicodedata.normalize("NFC", text).strip().lstrip("'").lstrip("0")


class Sheet:
    """With `by_file`, one exercise's sheet: a row per file, and a column per check."""

    def __init__(self, path: Path, by_file: bool) -> None:
        self.path, self.by_file, self.key = path, by_file, "file" if by_file else "student"
        if path.suffix.lower() not in (".csv", ".tsv", ".txt", ""):
            raise Refused(f"--csv {path} would overwrite a hand-in or a workbook; name a .csv file")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise Refused(f"cannot write {path}")
        try:
            tempfile.TemporaryFile(dir=path.parent).close()
        except OSError as error:
            raise Refused(f"cannot write {path}: {error.strerror}") from None
        self.read()

    def read(self) -> Table:
        if not self.path.exists() or not self.path.stat().st_size:
            return Table([])

        def is_header(cells: list[str]) -> bool:
            return "score" in cells and (self.key in cells or "file" in cells)

        return Table.read(self.path, "a grade sheet", is_header)

    def cells(self, result: Result) -> dict[str, object]:
        if self.by_file:
            verdicts = {c.name: c.verdict for mark in result.marks.values() for c in mark.report.checks}
            return {"file": result.file, "score": result.score, **verdicts, "feedback": result.feedback}
        return {
            "student": result.student.name,
            "id": result.student.id,
            "score": result.score,
            "out of": result.out_of,
            **{name: mark.report.score for name, mark in result.marks.items()},
            "late": result.late,
            "file": result.file,
            "feedback": result.feedback,
            "note": result.note,
        }

    def update(self, results: Sequence[Result]) -> None:
        """The file is read afresh, as the lecturer may have typed in it since the start."""
        table = self.read()
        columns = {name: table.add_column(name) for name in self.cells(results[0])}
        name, number, file = (table.column(title) for title in ["student", "id", "file"])
        by_student = {
            (same(get(row, name)), same(get(row, number))): row for row in table.rows if get(row, name)
        }
        by_file = {same(get(row, file)): row for row in table.rows if get(row, file)}
        for result in results:
            who = same(as_text(result.student.name)), same(result.student.id)
            same_file = row_of_file(result, by_file)
            if (row := (None if self.by_file else by_student.get(who)) or same_file) is None:
                table.rows.append(row := [])
            names_stay = ("student", "file") if row is same_file else ()  # even from another folder
            for title, value in self.cells(result).items():
                old = get(row, columns[title])
                if not (old and (title in names_stay or is_lecturer_s(title, old, value, result))):
                    put(row, columns[title], as_text(str(value)))
            for check in (check for mark in result.marks.values() for check in mark.report.checks):
                if check.name not in columns and (column := table.column(check.name)) is not None:
                    put(row, column, check.verdict)  # this sheet began as one exercise's
        table.write(self.path)


def is_lecturer_s(title: str, old: str, new: object, result: Result) -> bool:
    """Whether a filled cell stays, because the grader has nothing better to put in it."""
    if title == "note":
        return not old.startswith(NOT_USED)
    return bool(result.doubt) if title == "score" else title in ("id", "late") and not new


def row_of_file(result: Result, rows: dict[str, list[str]]) -> list[str] | None:
    """The row that names this very file, perhaps from a folder further up."""
    parts = (*result.source.resolve().parts, *PurePosixPath(result.file).parts)
    labels = [
        "/".join(parts[first:]) for first in range(len(parts) - len(PurePosixPath(result.file).parts) + 1)
    ]
    return next((rows[same(as_text(label))] for label in labels if same(as_text(label)) in rows), None)
