"""The lecturer's commands. Each imports the slow things that it needs only when it runs."""

import base64
import sys
import time
from pathlib import Path
from typing import Any

from classroom.files import write_whole
from classroom.handins.arguments import add_arguments

from . import MASTERS, PACKAGES, commands, developing, grading
from .commands import ROOT, CommandLine, Options

EDITIONS = ("student", "live", "full")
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


def copy(options: Options) -> None:
    """write or update the notebooks in a folder"""
    from classroom.publish.editions import edition_of

    check_publishable(options.masters)
    # All are made before any is written, so that a bad marker leaves nothing behind.
    lectures = {master.name: edition_of(master, options.edition) for master in options.masters}
    commands.write_copies(options.folder, lectures)


def lab(options: Options) -> int:
    """open your working copies in JupyterLab"""
    return open_edition(options, ROOT / "work", "full")


def live(options: Options) -> int:
    """open the live edition, with gaps to type in class"""
    return open_edition(options, ROOT / "work/live", "live", options.fresh)


def open_edition(options: Options, usual: Path, edition: str, fresh: bool = False) -> int:
    """A copy that names its edition keeps it."""
    from classroom.publish import copies
    from classroom.publish.editions import edition_of

    def update(master: Path, path: Path) -> str:
        if fresh:
            return copies.start_afresh(path, edition_of(master, edition))
        notebook = copies.opened(path)
        its_edition = notebook.metadata.get("edition", edition) if notebook else edition
        return copies.bring_up_to_date(path, edition_of(master, its_edition))

    return commands.open_copies(options, usual, update)


def edit(options: Options) -> int:
    """open the masters themselves, to change the course"""
    if options.only:
        sys.exit("`edit` opens the folder of all the masters, so it takes no --only.")
    return commands.jupyter(MASTERS, options.extra)


def student(options: Options) -> None:
    """build the students' zip"""
    from . import for_students

    if options.path.suffix.lower() != ".zip":
        sys.exit(f"Name a .zip file to write, not {options.path}.")
    check_publishable(options.masters)
    for_students.build_zip(options.path, options.masters, options.address)
    print(f"written: {options.path}")


def handouts(options: Options) -> None:
    """build the web pages"""
    from classroom.publish import handouts

    folder = options.folder or ROOT / "build" / ("solutions" if options.solutions else "handouts")
    check_publishable(options.masters)
    handouts.build(folder, options.masters, options.solutions, COURSE, ABOUT)
    print(f"written: {folder / 'index.html'}")


def store_notebooks(options: Options) -> None:
    """run the masters and store their outputs"""
    from nbclient.exceptions import CellExecutionError

    from classroom.publish.freshness import why_wrong
    from classroom.publish.masters import read
    from classroom.publish.store import store

    if options.paths and options.only:
        sys.exit("Name the notebooks by their paths or with --only, not both.")
    paths = options.paths or options.masters
    for number, path in enumerate(paths, 1):
        print(f"{number} of {len(paths)}: running {path.name} ... ", end="", flush=True)
        began = time.perf_counter()
        try:
            changed = store(path, PACKAGES)
        except CellExecutionError as error:
            sys.exit(f"{path.name} is left as it was, because a cell failed.\n{error}")
        for cell in read(path).cells:
            if name := cell.metadata.get("readme"):
                write_whole(ROOT / "docs" / name, base64.b64decode(first_picture(cell)))
        print(f"{'stored' if changed else 'unchanged'} ({time.perf_counter() - began:.0f} s)")
        if reason := why_wrong(read(path)):
            print(f"  It cannot be published yet: {reason}.")


def first_picture(cell: Any) -> str:
    return next(shown.data["image/png"] for shown in cell.outputs if "image/png" in shown.get("data", {}))


def changes(options: Options) -> int:
    """list the printed lines that a fresh run changes"""
    from classroom.publish import store

    found = [line for master in options.masters for line in store.changes(master)]
    print("\n".join(found) or "Every printed number is unchanged.")
    return int(bool(found))


def main() -> int:
    line = CommandLine()
    line.add_opener(lab)

    command = line.add_opener(live)
    command.add_argument(
        "--fresh", action="store_true", help="put the old copies aside, and get the gaps back"
    )

    command = line.add(copy)
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument("--edition", choices=EDITIONS, default="student", help="default: student")

    add_arguments(line.add(grading.grade))

    command = line.add(student)
    command.add_argument("path", nargs="?", type=Path, default=ROOT / "build/policy-gradients-student.zip")
    command.add_argument("--address", default="", metavar="URL", help="where Colab will find this zip")

    command = line.add(handouts)
    command.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="default: build/handouts")
    command.add_argument("--solutions", action="store_true", help="with the answers, in build/solutions")

    line.add(store_notebooks, "notebooks").add_argument("paths", nargs="*", type=Path)
    line.add(edit, passes_to="JupyterLab")
    line.add(changes)
    line.add(developing.test, passes_to="pytest")
    line.add(developing.test_elsewhere, passes_to="pytest")
    line.add(developing.bench).add_argument("parts", nargs="*", metavar="PART", help="default: all")
    return line.run()
