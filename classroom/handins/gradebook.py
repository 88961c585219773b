"""Fill a copy of Canvas's gradebook export or Moodle's grading worksheet. Only ids are matched."""

import html
import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from .results import Result
from .table import Refused, Table, as_text, get, printable, put

NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
PARTICIPANT = re.compile(r"\D+?(\d+)")


def number_in(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None


class Gradebook:
    comment: int | None  # the column for feedback

    def __init__(self, path: Path, column: str | None) -> None:
        self.path = path
        self.table = table = Table.read(
            path, "a Canvas or Moodle export", lambda cells: sum(map(bool, cells)) > 2
        )
        if table.column("Student") is not None and table.column("ID") is not None:
            self.read_canvas(column)
        else:
            self.read_moodle()

    def read_canvas(self, wanted: str | None) -> None:
        table, self.platform = self.table, "Canvas"
        self.name, self.comment = table.column("Student"), None
        self.rows = {get(row, table.column("ID")): row for row in table.rows if get(row, table.column("ID"))}
        titles = [title for title in table.header if re.search(r"\(\d+\)$", title.strip())]
        exact = [title for title in titles if wanted in (title, title.rpartition(" (")[0])]
        chosen = exact or [title for title in titles if not wanted or wanted.lower() in title.lower()]
        if len(chosen) != 1:
            raise Refused(
                f"name one assignment of {self.path} with --column; it has: {'; '.join(titles) or 'none'}"
            )
        self.grade = table.header.index(chosen[0])
        possible = [row for row in table.rows if get(row, self.name).lower() == "points possible"]
        self.maximum = number_in(get(possible[0], self.grade)) if possible else None

    def read_moodle(self) -> None:
        """Its headings are translated, so the grade is found as the column before the maximum grade."""
        table, self.platform = self.table, "Moodle"
        rows = [row for row in table.rows if any(row)]
        ids = [PARTICIPANT.fullmatch(get(row, 0)) for row in rows]
        constant = [
            column
            for column in range(3, len(table.header))
            if len({get(row, column) for row in rows}) == 1 and number_in(get(rows[0], column))
        ]
        maximum = table.column("Maximum Grade") or max(constant, default=None)
        if not all(ids) or maximum not in constant:
            raise Refused(
                f"{self.path} is neither Canvas's gradebook export nor a Moodle worksheet with points"
            )
        self.rows = {found[1]: row for found, row in zip(ids, rows, strict=True) if found}
        self.grade, self.maximum = table.column("Grade") or maximum - 1, number_in(get(rows[0], maximum))
        self.name, self.comment = 1, table.column("Feedback comments")

    def fill(self, results: Sequence[Result]) -> str:
        """Writes the copy, and returns what the lecturer should know."""
        kept, held, strangers, unseen = [], [], [], dict(self.rows)
        comma = any(re.fullmatch(r"\d+,\d+", cell) for row in self.table.rows for cell in row)
        for result in results:
            student = result.student
            row = unseen.pop(student.id, None) if student.platform == self.platform else None
            points = result.score / result.out_of * (self.maximum or result.out_of)
            if row is None:
                strangers.append(student.name)
            elif typed := get(row, self.grade):
                kept += [f"{student.name} ({typed}, graded {points:g})"] * (
                    number_in(typed) != round(points, 2)
                )
            elif result.doubt:
                held.append(student.name)
            else:
                put(row, self.grade, f"{points:.2f}".replace(".", "," if comma else "."))
                if self.comment is not None and not get(row, self.comment):
                    put(row, self.comment, as_text(html.escape(result.feedback, quote=False)))
        copies = (
            self.path.with_stem(f"{self.path.stem}-filled{f'-{n}' * (n > 1)}") for n in itertools.count(1)
        )
        self.table.write(
            copy := next(path for path in copies if not path.exists())
        )  # an earlier one may hold edits
        notes = {
            "Sent nothing": [get(row, self.name) for row in unseen.values()],
            "Already had another mark, which is kept": kept,
            "Left blank for you to look at": held,
            f"No {self.platform} id in the export matches": strangers,
        }
        scale = f"out of {self.maximum:g}" if self.maximum else "unscaled, as the export gives no points"
        lines = [
            f"Written: {copy} ({scale})",
            *(f"{why}: {'; '.join(who)}" for why, who in notes.items() if who),
        ]
        return "\n".join(map(printable, lines))
