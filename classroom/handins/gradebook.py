"""Fill a copy of a platform's export from the sheet."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..files import unused_name
from ..marking import Exercise
from .csv_table import Row, number_in, plain
from .exports import Person, read_export
from .lms_names import Student
from .sheet import Sheet, is_by_hand

Rows = dict[tuple[Person, str], list[Row]]  # by person and exercise
KEPT = "Already had another mark, which is kept (to replace it, empty it in the export and run this again)"


def letters(name: str) -> str:
    """A download writes "Jane Doe" as "doejane", so only the letters are compared, in any order."""
    return "".join(sorted(plain(name)))


class Gradebook:
    def __init__(self, path: Path, column: str | None) -> None:
        self.path, self.export = path, read_export(path, column)
        self.by_id = {person.id: person for person in self.export.people}
        self.groups = defaultdict(list)
        for person in self.export.people:
            if plain(person.group):
                self.groups[plain(person.group)].append(person)
        self.notes: dict[str, list[str]] = defaultdict(list)

    def person(self, student: Student) -> Person | None:
        """Only if the id and the name both agree: a team's id can be a stranger's too."""
        person = self.by_id.get(student.id)
        return person if person and letters(student.name) in map(letters, person.names) else None

    def people(self, student: Student) -> list[Person]:
        if person := self.person(student):
            return [person]
        members = self.groups.get(plain(student.name), [])
        if len({member.group for member in members}) > 1:  # Group 11 and Group 1.1, say
            return [member for member in members if member.group.replace("_", " ") == student.name]
        return members

    def is_late(self, student: Student) -> bool | None:
        """Moodle says so in its worksheet, not in its download."""
        statuses = [person.row["Status"] for person in self.people(student)]
        if not any(status.startswith("Submitted") for status in statuses):
            return None
        return any(re.search(r"\blate\b", status) for status in statuses)

    def rows_by_person(self, sheet: Sheet, exercises: Sequence[str]) -> tuple[Rows, Rows]:
        """Their own rows, and their team's."""
        own: Rows = defaultdict(list)
        team: Rows = defaultdict(list)
        for row in sheet.table.rows:
            exercise = sheet.exercise_of(row)
            student = Student(row["student"], row["id"])
            if exercise not in exercises or not student.name:
                continue
            if person := self.person(student):
                own[person, exercise].append(row)
            elif members := self.people(student):
                for member in members:
                    team[member, exercise].append(row)
            else:
                self.notes["Not in the export under this name and id"].append(" ".join(student).strip())
        return own, team

    def fill(self, sheet: Sheet, exercises: Sequence[Exercise]) -> list[str]:
        """Writes the copy, and returns what the lecturer should know."""
        names = [exercise.name for exercise in exercises]
        own, team = self.rows_by_person(sheet, [*names, ""])
        out_of = sum(exercise.out_of for exercise in exercises)
        maximum = self.export.maximum or out_of
        for person in self.export.people:
            found = [own[person, name] or team[person, name] for name in names]
            unplaced = own[person, ""] + team[person, ""]
            if all(found) and not any(map(is_by_hand, unplaced)):
                self.enter(person, found, maximum / out_of)
            elif any(found) or unplaced:
                self.notes["Left blank, as a row is missing or names no exercise"].append(person.names[0])
            else:
                self.notes["No row in the sheet"].append(person.names[0])

        copy = unused_name(self.path.with_stem(f"{self.path.stem}-filled"))
        self.export.table.write(copy)
        notes = [f"{why}: {'; '.join(who)}" for why, who in self.notes.items()]
        return [f"Written: {copy} ({' + '.join(names)}, out of {maximum:g})", *notes]

    def enter(self, person: Person, rows_by_exercise: list[list[Row]], scale: float) -> None:
        name, grade = person.names[0], self.export.grade
        scores = [agreed_score(rows) for rows in rows_by_exercise]
        if None in scores:
            self.notes["Left blank for you to look at"].append(name)
            return
        points = round(scale * sum(filter(None, scores)), 2)
        rows = sum(rows_by_exercise, [])
        there = person.row[grade]
        if there and number_in(there) != points:
            if not any(map(is_by_hand, rows)):
                self.notes[KEPT].append(f"{name} ({there}, not {points:g})")
                return
            self.notes["Changed to the score that you typed"].append(f"{name} (was {there})")
        if self.export.maximum and points > self.export.maximum:
            self.notes["Above the maximum"].append(f"{name} ({points:g})")
        person.row[grade] = f"{points:.2f}".replace(".", self.export.decimal_point)
        if self.export.table.column("Feedback comments") is not None and not person.row["Feedback comments"]:
            feedback = " | ".join(row["feedback"] for row in rows if row["feedback"])
            person.row["Feedback comments"] = html.escape(feedback, quote=False)


def agreed_score(rows: list[Row]) -> float | None:
    """The lecturer has the last word. None if a score is in doubt or no number, or two of theirs differ."""
    if typed := {number_in(row["score"]) for row in rows if is_by_hand(row)}:
        return typed.pop() if len(typed) == 1 else None
    if any(row["look at"] or number_in(row["graded"]) is None for row in rows):
        return None
    return max(number_in(row["graded"]) or 0 for row in rows)
