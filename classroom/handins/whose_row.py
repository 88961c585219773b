"""Which row of the sheet is a student's. Only a match that leaves no doubt counts."""

from collections import defaultdict
from collections.abc import Sequence

from .csv_table import Row, plain, same
from .results import Result

Key = tuple[str, ...]


class Index:
    def __init__(self, rows: Sequence[tuple[str, Row]], results: Sequence[Result]) -> None:
        """Each row comes with the name of its exercise, and `results` are all of this run's."""
        self.rows: dict[Key, list[Row]] = defaultdict(list)
        sent = {(result.exercise.name, *key) for result in results for key in file_keys(result)}
        for exercise, row in rows:
            name, file = same(row["student"]), same(row["file"])
            keys = [("file", file), *loose_keys(name, row["id"])]
            # A row with a file of this run is its sender's, whatever a spreadsheet has made of the name.
            if (exercise, "file", file) not in sent:
                keys.append(("student", name, row["id"]))
            for key in keys:
                self.rows[exercise, *key].append(row)

    def find(self, result: Result, keys: list[Key]) -> list[Row]:
        return list(dict.fromkeys(row for key in keys for row in self.rows[result.exercise.name, *key]))

    def sure(self, result: Result) -> Row | None:
        """The row that has one of their files, or else the only one with their name and id."""
        name, number = same(result.student.name), result.student.id
        found = [row for row in self.find(result, file_keys(result)) if same(row["student"]) == name][:1]
        found = found or self.find(result, [*file_keys(result), ("student", name, number)])
        return found[0] if len(found) == 1 else None

    def near(self, result: Result) -> list[Row]:
        """Two ids that differ are two people."""
        name, number = result.student
        rows = self.find(result, file_keys(result) + loose_keys(name, number))
        return [row for row in rows if not (number and row["id"]) or loose(row["id"]) == loose(number)]


def file_keys(result: Result) -> list[Key]:
    return [("file", same(file.label)) for file, _ in result.marks]


def loose(text: str) -> str:
    """Without what people and spreadsheets change: its folder, case, accents and leading zeros."""
    return plain(text.rpartition("/")[2]).lstrip("0")


def loose_keys(name: str, number: str) -> list[Key]:
    return [("name", loose(name)), ("id", loose(number))] if number else [("name", loose(name))]
