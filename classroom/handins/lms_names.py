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
BLACKBOARD = re.compile(
    r"[^_]*_(?P<name>.+?)_attempt_(?P<upload>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.S
)


class Student(NamedTuple):
    name: str
    id: str = ""


class Upload(NamedTuple):
    student: Student
    name: str  # as the student named it; empty for a folder or a receipt
    order: int = 0
    late: bool | None = None


def from_moodle(match: re.Match) -> Upload:
    return Upload(Student(match["name"], match["id"] or ""), match["file"])


def from_blackboard(match: re.Match) -> Upload:
    username = match["name"]
    return Upload(Student(username, username), match["file"] or "", int(match["upload"].replace("-", "")))


def from_canvas(match: re.Match) -> Upload:
    student = Student(match["name"] or f"anon_{match['anonymous']}", match["id"] or match["anonymous"])
    name = re.sub(r"-\d+(?=\.(py|ipynb|zip)$)", "", match["file"] or "")  # Canvas numbers a second upload
    late = "LATE_" in match.string.removesuffix(match["file"] or "")
    return Upload(student, name, int(match["upload"] or 0), late)


def fits_canvas_by_chance(uploads: Collection[Upload]) -> bool:
    """As hw_4_301_amy.ipynb and hw_4_302_bob.ipynb do, which would both be from user 4."""
    if len({upload.student.id for upload in uploads}) > 1 or any(upload.late for upload in uploads):
        return False
    names = {upload.name for upload in uploads}
    handins = {name for name in names if name.endswith((".ipynb", ".zip"))} or names
    return len(handins) > 1 or len({upload.student for upload in uploads}) > 1


PLATFORMS = {
    "Moodle": (MOODLE, from_moodle),
    "Blackboard": (BLACKBOARD, from_blackboard),
    "Canvas": (CANVAS, from_canvas),
}


def senders(entries: Collection[str]) -> tuple[str, dict[str, Upload]]:
    """What the entries were taken for, and who sent each. A folder's name ends with a slash."""
    taken_for = "plain files"
    for platform, (pattern, upload_from) in PLATFORMS.items():
        matches = {entry: pattern.fullmatch(entry.removesuffix("/")) for entry in entries}
        uploads = {entry: upload_from(match) for entry, match in matches.items() if match}
        misfits = [entry for entry in entries if entry not in uploads]
        if not uploads or (platform == "Canvas" and fits_canvas_by_chance(uploads.values())):
            continue
        if not misfits:
            return f"a {platform} download", uploads
        if len(misfits) < len(uploads):
            taken_for = f"plain files, as {platform} would not have named one {misfits[0]}"
    return taken_for, {entry: Upload(Student(plain_name(entry)), entry) for entry in entries}


def plain_name(entry: str) -> str:
    if entry.endswith("/"):
        return entry.removesuffix("/")
    return os.path.splitext(entry)[0].removesuffix(".ipynb")  # browsers add .txt to a notebook
