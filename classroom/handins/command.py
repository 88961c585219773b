"""The `grade` command: find the hand-ins, run them, and write the marks wherever they are wanted."""

import argparse
import contextlib
import glob
import io
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from .assignment import Assignment
from .find import Finder
from .gradebook import Gradebook
from .process import SECONDS, MachineFault
from .read import Unreadable
from .reports import summary, without_file, write_feedback
from .results import Result, results_for, sent_by_most
from .run import run_tasks
from .sheet import Sheet
from .table import Refused, printable

MAX_SECONDS, MAX_JOBS = 3600, 64
INTERRUPTED = 130


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="a download, a folder or files")
    add("--csv", type=Path, metavar="FILE", help="write or update this grade sheet")
    add("--gradebook", type=Path, metavar="EXPORT.csv", help="fill a copy of this export from the sheet")
    add("--column", metavar="TITLE", help="the assignment, if the export has several")
    add("--feedback", type=Path, metavar="DIR", help="write a file per student and exercise here")
    add("--timeout", type=float, default=SECONDS, metavar="SECONDS", help="of CPU, per step (%(default)g)")
    add("--jobs", type=int, default=cores(), metavar="N", help="files at a time (%(default)s)")


def cores() -> int:
    if sys.platform == "linux":
        return min(len(os.sched_getaffinity(0)), MAX_JOBS)
    return min(os.cpu_count() or 1, MAX_JOBS - 4)  # Windows can wait for only so many at once


def grade(
    options: argparse.Namespace,
    assignments: Sequence[Assignment],
    wanted: Sequence[Assignment],
    packages: Collection[str],
) -> int:
    """Marks the `wanted` assignments, or else whichever each student sent. Returns the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        check_options(options, wanted)
        with scratch_folder() as scratch:
            return grade_in(Finder(scratch, packages, outputs_of(options)), options, assignments, wanted)
    except (Refused, Unreadable, MachineFault, OSError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED


def grade_in(
    finder: Finder,
    options: argparse.Namespace,
    assignments: Sequence[Assignment],
    wanted: Sequence[Assignment],
) -> int:
    sheet = Sheet(options.csv, [assignment.exercise for assignment in assignments])
    gradebook = Gradebook(options.gradebook, options.column) if options.gradebook else None
    students, taken_for = finder.find(options.paths)
    if options.paths and not students:
        raise Refused("found nothing that was handed in")
    say(*taken_for)

    results = []
    for student, files in students.items():
        if gradebook and (late := gradebook.is_late(student)) is not None:
            files = [replace(file, late=late) for file in files]
        results += results_for(student, files, assignments, wanted)
    this_weeks = [assignment.exercise for assignment in wanted] or sent_by_most(results)
    if gradebook and not wanted and len(this_weeks) != 1:
        raise Refused("say which lecture this gradebook is for, with --only")

    try:
        run(results, options, finder.scratch)
    finally:
        record([result for result in results if result.finished], sheet, options.feedback)
    if unfinished := sum(not result.finished for result in results):
        say(f"Interrupted: {unfinished} of {len(results)} were not graded.")
        return INTERRUPTED
    for exercise in this_weeks:
        say(*without_file(results, exercise))
    if gradebook:
        say(*gradebook.fill(sheet, this_weeks))
    return 0


def check_options(options: argparse.Namespace, wanted: Sequence[Assignment]) -> None:
    if not 0 < options.timeout <= MAX_SECONDS:
        raise Refused(f"--timeout must be above 0 and at most {MAX_SECONDS}")
    if not 1 <= options.jobs <= MAX_JOBS:
        raise Refused(f"--jobs must be from 1 to {MAX_JOBS}")
    if options.column and not options.gradebook:
        raise Refused("--column goes with --gradebook")
    gradebook_alone = options.csv and options.gradebook and wanted and not options.feedback
    if not options.paths and not gradebook_alone:
        raise Refused("name the hand-ins or, to fill a gradebook alone, just --only, --csv and --gradebook")
    needed = options.paths or [options.csv]
    if missing := [str(path) for path in needed if not os.path.lexists(path)]:
        raise Refused(f"no such file or folder: {', '.join(missing)}")
    if options.feedback and any(options.feedback.resolve() == path.resolve() for path in options.paths):
        raise Refused("--feedback needs a folder of its own, so that it overwrites no hand-in")


def outputs_of(options: argparse.Namespace) -> list[Path]:
    paths = [path for path in [options.csv, options.gradebook, options.feedback] if path]
    if export := options.gradebook:
        paths += export.parent.glob(f"{glob.escape(export.stem)}-filled*{export.suffix}")
    return paths


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = tempfile.mkdtemp(prefix="handins-")
    try:
        yield Path(folder)
    finally:
        with contextlib.suppress(RecursionError):  # a hand-in can make folders deeper than Python follows
            shutil.rmtree(folder, ignore_errors=True)


def run(results: Sequence[Result], options: argparse.Namespace, scratch: Path) -> None:
    stop = threading.Event()
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
            signal.signal(number, lambda *_: stop.set())
    tasks = [task for result in results for task in result.tasks]
    with contextlib.closing(run_tasks(tasks, options.timeout, options.jobs, scratch, stop)) as finished:
        for _ in tqdm(finished, "grading", len(tasks), leave=False, unit=" files", disable=None):
            pass


def record(results: Sequence[Result], sheet: Sheet, feedback: Path | None) -> None:
    """The marks are shown first, so that they are seen even if nothing can be written."""
    if not results:
        return
    entered = list(zip(results, sheet.enter(results), strict=True))
    say(*summary(entered), "")
    if sheet.path:
        sheet.save()
        say(f"Written: {sheet.path}")
    if feedback:
        write_feedback(feedback, entered)
        say(f"Written: {feedback}")


def say(*lines: str) -> None:
    """A closed terminal, or a pipe into `head`, must not stop the files from being written."""
    try:
        print("".join(f"{printable(line).rstrip()}\n" for line in lines), end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
