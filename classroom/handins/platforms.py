"""Who sent each top-level entry of a download, from its name."""

import os
import re
from collections.abc import Collection
from typing import NamedTuple

CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[0-9A-Za-z]+)|(?P<name>[^A-Z]+?)_(?:LATE_)?(?P<id>[1-9]\d*))_"
    r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)",
    re.S,
)
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)", re.S)
BLACKBOARD = re.compile(r"(?P<name>.+?)_attempt_(?P<upload>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.S)


class Student(NamedTuple):
    name: str
    id: str = ""


class Upload(NamedTuple):
    student: Student
    name: str  # as the student named it; empty for a folder or a receipt
    order: int = 0
    late: bool | None = None


def from_moodle(matches: list[re.Match]) -> list[Upload]:
    return [Upload(Student(match["name"], match["id"] or ""), match["file"]) for match in matches]


def from_blackboard(matches: list[re.Match]) -> list[Upload]:
    """The assignment's title, which all the files share, stands before each username."""
    title_length = os.path.commonprefix([match["name"] for match in matches]).rfind("_") + 1
    uploads = []
    for match in matches:
        student = Student(match["name"][title_length:])
        uploads.append(Upload(student, match["file"] or "", int(match["upload"].replace("-", ""))))
    return uploads


def from_canvas(matches: list[re.Match]) -> list[Upload]:
    """None, if the names fit only by chance, as hw_4_301_amy.ipynb and hw_4_302_bob.ipynb do."""
    uploads = []
    for match in matches:
        student = Student(match["name"] or f"anon_{match['anonymous']}", match["id"] or match["anonymous"])
        name = re.sub(r"-\d+(?=\.(py|ipynb)$)", "", match["file"] or "")  # Canvas numbers a second upload
        late = "LATE_" in match.string.removesuffix(match["file"] or "")
        uploads.append(Upload(student, name, int(match["upload"] or 0), late))
    numbers = [upload.order for upload in uploads if upload.order]
    students = {upload.student for upload in uploads}
    notebooks = {upload.name for upload in uploads if upload.name.endswith(".ipynb")}
    by_chance = len(set(numbers)) < len(numbers) or (len(students) == 1 and len(notebooks) > 1)
    return [] if by_chance and not any(upload.late for upload in uploads) else uploads


PLATFORMS = {
    "Moodle": (MOODLE, from_moodle),
    "Blackboard": (BLACKBOARD, from_blackboard),
    "Canvas": (CANVAS, from_canvas),
}


def senders(entries: Collection[str]) -> tuple[str, dict[str, Upload]]:
    """What the entries were taken for, and who sent each. A folder's name ends with a slash."""
    taken_for = "plain files"
    for platform, (pattern, uploads_from) in PLATFORMS.items():
        matches = {entry: pattern.fullmatch(entry.removesuffix("/")) for entry in entries}
        fitting = [match for match in matches.values() if match]
        misfits = [entry for entry, match in matches.items() if not match]
        if not misfits and (uploads := uploads_from(fitting)):
            return f"a {platform} download", dict(zip(entries, uploads, strict=True))
        if 0 < len(misfits) < len(fitting):
            taken_for = f"plain files, as {platform} would not have named one {misfits[0]}"
    return taken_for, {entry: Upload(Student(plain_name(entry)), entry) for entry in entries}


def plain_name(entry: str) -> str:
    if entry.endswith("/"):
        return entry.removesuffix("/")
    return os.path.splitext(entry)[0].removesuffix(".ipynb")  # browsers add .txt to a notebook
