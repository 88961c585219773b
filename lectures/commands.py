"""The commands of `python -m lectures`. Each imports what it needs only when it runs."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

from classroom.handins import command as grading
from classroom.handins.assignment import Assignment
from classroom.publish.editions import EDITIONS, EditionError, edition_of, file_bytes

from . import exercises, for_students, notebooks

LECTURES = dict(enumerate(notebooks(), 1))
BUILD = Path(__file__).parent.parent / "build"


def write_new(path: Path, content: bytes) -> bool:
    """Whether the file now holds `content`. One that exists is never touched."""
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        same = path.is_file() and path.read_bytes() == content
        print(
            f"already there: {path}"
            if same
            else f"NOT replaced, as it differs and may hold your work: {path}"
        )
        return same
    print(f"written: {path}")
    return True


def copy(options: argparse.Namespace, masters: list[Path]) -> int:
    # All are made before any is written, so that a bad marker leaves nothing behind.
    files = {master.name: file_bytes(edition_of(master, options.edition)) for master in masters}
    options.folder.mkdir(parents=True, exist_ok=True)
    done = [write_new(options.folder / name, content) for name, content in files.items()]
    return 0 if all(done) else 1


def student(options: argparse.Namespace, masters: list[Path]) -> int:
    from classroom.publish import student_zip

    editions = {f"lectures/{master.name}": file_bytes(edition_of(master, "student")) for master in masters}
    student_zip.build(options.path, "policy-gradients", for_students.files() | editions)
    print(f"written: {options.path}")
    return 0


def handouts(options: argparse.Namespace, masters: list[Path]) -> int:
    from classroom.publish import handouts

    handouts.build(options.folder, masters)
    print(f"written: {options.folder / 'index.html'}")
    return 0


def store(options: argparse.Namespace, masters: list[Path]) -> int:
    from nbclient.exceptions import CellExecutionError

    from classroom.publish.store import store

    for path in options.paths or masters:
        began = time.perf_counter()
        try:
            changed = store(path)
        except CellExecutionError as error:
            sys.exit(f"{path.name} is left as it was, because a cell failed.\n{error}")
        print(f"{path.name}: {'stored' if changed else 'unchanged'} ({time.perf_counter() - began:.0f} s)")
    return 0


def grade(options: argparse.Namespace, masters: list[Path]) -> int:
    assignments = [Assignment(f"{exercises.__name__}.{name}") for name in exercises.names()]
    for assignment in assignments:
        assignment.master = LECTURES.get(assignment.exercise.lecture)
    chosen = sorted((a for a in assignments if a.master in masters), key=lambda a: a.exercise.lecture)
    if not chosen:
        sys.exit("Those lectures have no exercise.")
    return grading.grade(options, chosen, [path.name for path in notebooks()], every=bool(options.only))


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m lectures")
    commands = parser.add_subparsers(required=True, dest="command")

    def add(run: Callable[..., int], summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(run.__name__, help=summary)
        command.add_argument(
            "--only", nargs="+", type=int, choices=LECTURES, metavar="N", help="these lectures"
        )
        command.set_defaults(run=run)
        return command

    command = add(copy, "write the notebooks to a folder")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument("--edition", choices=EDITIONS, default="student", help="default: student")
    add(student, "build the students' zip").add_argument(
        "path", nargs="?", type=Path, default=BUILD / "policy-gradients-student.zip"
    )
    add(handouts, "build the web pages").add_argument(
        "folder", nargs="?", type=Path, default=BUILD / "handouts"
    )
    add(store, "run the lectures and store their outputs").add_argument("paths", nargs="*", type=Path)
    grading.add_arguments(add(grade, "grade a download or a folder of hand-ins"))
    return parser


def main() -> int:
    options = make_parser().parse_args()
    try:
        return options.run(options, [LECTURES[number] for number in sorted(set(options.only or LECTURES))])
    except (EditionError, OSError) as error:
        sys.exit(f"Nothing more was written. {error}")
