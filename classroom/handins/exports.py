"""Canvas's gradebook export and Moodle's grading worksheet: who is in one, and where their mark goes."""

import re
from dataclasses import dataclass
from pathlib import Path

from .csv_table import CsvTable, Refused, Row, number_in

PARTICIPANT = re.compile(r"(?P<word>\D+?)(?P<id>\d+)")
ASSIGNMENT = re.compile(r".*\(\d+\)\s*", re.S)


@dataclass(eq=False)
class Person:
    row: Row
    id: str
    names: list[str]  # any of which a download may use
    group: str


@dataclass
class Export:
    table: CsvTable
    people: list[Person]
    grade: int  # the column
    points: str  # what the assignment is out of, as the platform wrote it; empty if it did not

    def __post_init__(self) -> None:
        if not re.fullmatch(r"(\d+([.,]\d\d?)?)?", self.points):
            raise Refused(f"the export's points, {self.points}, cannot be read: write them as in 1000.00")
        self.maximum = number_in(self.points)
        self.decimal_point = "," if "," in self.points else "."


def read_export(path: Path, assignment: str | None) -> Export:
    def is_header(cells: list[str]) -> bool:
        return len([cell for cell in cells if cell]) > 2  # a title above it has fewer

    table = CsvTable.read(path, "a Canvas or Moodle export", is_header)
    titles = [title.strip().lower() for title in table.header]
    if titles[:2] == ["student", "id"] or titles[:3] == ["lastname", "firstname", "id"]:
        return from_canvas(table, path, assignment)
    return from_moodle(table, path)


def from_canvas(table: CsvTable, path: Path, wanted: str | None) -> Export:
    """Only the one assignment is kept, or Canvas would offer to put older marks back in the others."""
    titles = list(filter(ASSIGNMENT.fullmatch, table.header))
    exact = [title for title in titles if wanted in (title, title.rpartition(" (")[0])]
    chosen = exact or [title for title in titles if not wanted or wanted.lower() in title.lower()]
    if len(chosen) != 1:
        raise Refused(f"name one assignment of {path} with --column; it has: {'; '.join(titles) or 'none'}")
    people = []
    for row in table.rows:
        if row["ID"]:
            name = row["Student"] or f"{row['LastName']}, {row['FirstName']}"
            people.append(Person(row, row["ID"], [name], row["Group"]))
    first = table.header.index(titles[0])
    graded = table.header.index(chosen[0])
    points = [row[graded] for row in table.rows if not row["ID"] and re.search(r"\d", row[graded])]
    # Canvas takes any column after Section for an assignment, and knows no Group.
    last, group = table.column("Section") or first - 1, table.column("Group")
    table.keep_columns(lambda number: number == graded or (number <= last and number != group))
    return Export(table, people, len(table.header) - 1, points[0] if points else "")


def from_moodle(table: CsvTable, path: Path) -> Export:
    """Its headings are translated, so columns are found by their order: the group, the grade, its maximum."""
    rows = table.rows
    constant = [
        column
        for column in range(2, len(table.header))
        if len({row[column] for row in rows}) == 1 and number_in(rows[0][column])
    ]
    maximum = table.column("Maximum grade") or max(constant, default=None)
    identifiers = [found for row in rows if (found := PARTICIPANT.fullmatch(row[0]))]
    if len(identifiers) < len(rows) or maximum not in constant:
        raise Refused(
            f"{path} is neither Canvas's export (Student,ID,...) nor a Moodle worksheet with points"
        )
    grade = table.column("Grade") or maximum - 1
    group = table.column("Group") or grade - 1
    people = []
    for row, identifier in zip(rows, identifiers, strict=True):
        names = [row[1], identifier["word"]]  # under blind marking, everyone is "Participant"
        people.append(Person(row, identifier["id"], names, row[group]))
    return Export(table, people, grade, rows[0][maximum])
