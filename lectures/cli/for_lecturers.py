"""The lecturer's commands."""

import base64
import sys
import time
from pathlib import Path

from classroom.files import write_whole
from classroom.handins.arguments import add_arguments

from .. import MASTERS, PACKAGES, exercises
from . import for_developers, for_students
from .command_line import HOME, LECTURES, CommandLine, Options

COURSE = "Policy gradients: a short course"
ABOUT = "How a program learns to act from rewards alone, from balancing a pole to training a language model."


def check_publishable(masters: list[Path]) -> None:
    from classroom.publish.freshness import why_stale, why_wrong
    from classroom.publish.masters import read

    lines, stale = [], []
    for master in masters:
        notebook = read(master)
        if reason := why_stale(notebook):
            stale.append(str(int(master.name[:2])))
        if reason := reason or why_wrong(notebook):
            lines.append(f"{master.name}: {reason}.")
    if stale:
        lines.append(f"Run: python -m lectures notebooks --only {' '.join(stale)}")
    if lines:
        sys.exit("\n".join(["Nothing was written.", *lines]))


def live(options: Options) -> int:
    """open the live edition, with gaps to type in class; a folder for it may be named first"""
    return for_students.open_copies(options, HOME / "work/live", "live", options.fresh)


def edit(options: Options) -> int:
    """open the masters themselves, to change the course"""
    if options.only:
        sys.exit("`edit` opens the folder of all the masters, so it takes no --only.")
    return for_students.jupyter(MASTERS, options.extra)


def student(options: Options) -> None:
    """build the students' zip"""
    from .students_zip import build_zip

    if options.path.suffix.lower() != ".zip":
        sys.exit(f"Name a .zip file to write, not {options.path}.")
    check_publishable(options.masters)
    build_zip(options.path, options.masters, options.address)
    print(f"written: {options.path}")


def handouts(options: Options) -> None:
    """build the web pages"""
    from classroom.publish import handouts

    folder = options.folder or HOME / "build" / ("solutions" if options.solutions else "handouts")
    check_publishable(options.masters)
    handouts.build(folder, options.masters, options.solutions, COURSE, ABOUT)
    print(f"written: {folder / 'index.html'}")


def notebooks(options: Options) -> None:
    """run the masters and store their outputs"""
    from nbclient.exceptions import CellExecutionError

    from classroom.publish import freshness, masters, store

    if options.paths and options.only:
        sys.exit("Name the notebooks by their paths or with --only, not both.")
    paths = options.paths or options.masters
    for number, path in enumerate(paths, 1):
        print(f"{number} of {len(paths)}: running {path.name} ... ", end="", flush=True)
        began = time.perf_counter()
        try:
            changed = store.store(path, PACKAGES)
        except CellExecutionError as error:
            sys.exit(f"{path.name} is left as it was, because a cell failed.\n{error}")
        notebook = masters.read(path)
        for cell in notebook.cells:
            if name := cell.metadata.get("readme"):
                write_whole(HOME / "docs" / name, base64.b64decode(cell.outputs[0].data["image/png"]))
        print(f"{'stored' if changed else 'unchanged'} ({time.perf_counter() - began:.0f} s)")
        if reason := freshness.why_wrong(notebook):
            print(f"  It cannot be published yet: {reason}.")


def changes(options: Options) -> int:
    """list the printed lines that a fresh run changes"""
    from classroom.publish import store

    found = [line for master in options.masters for line in store.changes(master)]
    print("\n".join(found) or "Every printed number is unchanged.")
    return int(bool(found))


def grade(options: Options) -> int:
    """grade a download or a folder of hand-ins"""
    from classroom.handins import command
    from classroom.handins.assignment import Assignment

    assignments = [Assignment(module, LECTURES) for module in exercises.modules()]
    assignments = [one for one in assignments if one.exercise.lecture in LECTURES]
    assignments.sort(key=lambda one: one.exercise.lecture)
    only = set(options.only or [])
    wanted = [one for one in assignments if one.exercise.lecture in only]
    if without := only - {one.exercise.lecture for one in wanted}:
        sys.exit(f"Lecture {min(without)} has no exercise.")
    return command.grade(options, assignments, wanted, PACKAGES)


def main() -> int:
    line = CommandLine()
    line.add(for_students.lab, "JupyterLab")
    command = line.add(live, "JupyterLab")
    command.add_argument(
        "--fresh", action="store_true", help="put the old copies aside, and get the gaps back"
    )

    command = line.add(for_students.copy, check=check_publishable)
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument("--edition", choices=["student", "live", "full"], default="student")

    add_arguments(line.add(grade))

    command = line.add(student)
    command.add_argument("path", nargs="?", type=Path, default=HOME / "build/policy-gradients-student.zip")
    command.add_argument("--address", default="", metavar="URL", help="where Colab will find this zip")

    command = line.add(handouts)
    command.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="default: build/handouts")
    command.add_argument("--solutions", action="store_true", help="with the answers, in build/solutions")

    line.add(notebooks).add_argument("paths", nargs="*", type=Path)
    line.add(edit, "JupyterLab")
    line.add(changes)
    for test in [for_developers.nbval, for_developers.test, for_developers.test_elsewhere]:
        line.add(test, "pytest")
    line.add(for_developers.bench).add_argument("parts", nargs="*", metavar="PART", help="default: all")
    return line.run()
