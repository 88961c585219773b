"""Who sent a file, from the name that a learning platform gave it."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

CANVAS = re.compile(
    r"(?:(?P<early>LATE)_)?(?P<name>[^_]+)_(?:(?P<late>LATE|late)_)?(?P<id>\d+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)")
BLACKBOARD = re.compile(r"(?P<name>.+)_attempt_(?P<upload>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")


class Student(NamedTuple):
    name: str
    id: str = ""
    platform: str = ""


class Upload(NamedTuple):
    student: Student
    file: str  # as the student named it; empty for a folder or a receipt
    order: int = 0  # later uploads have larger numbers
    late: bool | None = None


def upload_of(name: str) -> Upload | None:
    if found := MOODLE.fullmatch(name):
        return Upload(Student(found["name"], found["id"], "Moodle"), found["file"])
    if found := BLACKBOARD.fullmatch(name):
        order = int(found["upload"].replace("-", ""))
        return Upload(Student(found["name"], "", "Blackboard"), found["file"] or "", order)
    if (found := CANVAS.fullmatch(name)) and not found["name"].isdigit():
        file = re.sub(r"-\d+(?=\.py$)", "", found["file"] or found["typed"])  # Canvas numbers a second upload
        student = Student(found["name"], found["id"], "Canvas")
        return Upload(student, file, int(found["upload"] or 0), bool(found["early"] or found["late"]))
    return None


def uploads(names: Iterable[str]) -> dict[str, Upload]:
    """Less names such as hw_4_20270301_ana.ipynb, which would all be from one Canvas user with a tiny id."""
    found = {name: upload for name in names if (upload := upload_of(name))}
    canvas = [
        upload
        for upload in found.values()
        if upload.student.platform == "Canvas" and len(upload.student.id) < 3
    ]
    notebooks = {
        re.sub(r"-\d+\.", ".", upload.file) for upload in canvas if re.match(r"\D.*\.ipynb$", upload.file)
    }
    return {} if len({upload.student for upload in found.values()}) == 1 and len(notebooks) > 1 else found


def usernames(students: Iterable[Student]) -> dict[Student, Student]:
    """Blackboard puts the assignment's title, which all its files share, before each username."""
    theirs = [student for student in students if student.platform == "Blackboard"]
    title = os.path.commonprefix([student.name for student in theirs]).rfind("_") + 1
    return {student: student._replace(name=student.name[title:]) for student in theirs}
