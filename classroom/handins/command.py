"""The `grade` command: find the hand-ins, run them, and write the marks wherever they are wanted."""

import argparse
import contextlib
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

from .arguments import check_options, outputs_of
from .assignment import Assignment
from .csv_table import Refused, printable
from .find import Finder
from .gradebook import Gradebook
from .read import Unreadable
from .reports import summary, without_file, write_feedback
from .results import Result, results_for, sent_by_most
from .run import run_tasks
from .sheet import Sheet

INTERRUPTED = 130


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
        check_options(options, lectures_named=bool(wanted))
        with scratch_folder() as scratch:
            return grade_in(Finder(scratch, packages, outputs_of(options)), options, assignments, wanted)
    except (Refused, Unreadable, OSError) as error:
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
    sheet = Sheet(
        options.csv or finder.scratch / "marks.csv", [assignment.exercise for assignment in assignments]
    )
    gradebook = Gradebook(options.gradebook, options.column) if options.gradebook else None
    students, taken_for = finder.find(options.paths, {row["student"] for row in sheet.table.rows})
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
        record([result for result in results if result.finished], sheet, options)
    if unfinished := sum(not result.finished for result in results):
        say(f"Interrupted: {unfinished} of {len(results)} were not graded.")
        return INTERRUPTED
    for exercise in this_weeks:
        say(*without_file(results, exercise))
    if not options.paths:  # the sheet was not saved, so its upgrade has not been reported
        say(*sheet.upgrade_doubts or [])
    if gradebook:
        say(*gradebook.fill(sheet, this_weeks))
    return 0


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


def record(results: Sequence[Result], sheet: Sheet, options: argparse.Namespace) -> None:
    """The marks are shown even if nothing can be written."""
    if not results:
        return
    with sheet.lock:
        entered = list(zip(results, sheet.enter(results), strict=True))
        try:
            written = sheet.save()
        finally:
            say(*summary(entered), "")
    if options.csv:
        say(*written)
    if options.feedback:
        write_feedback(options.feedback, entered)
        say(f"Written: {options.feedback}")


def say(*lines: str) -> None:
    """A closed terminal, or a pipe into `head`, must not stop the files from being written."""
    try:
        print("".join(f"{printable(line).rstrip()}\n" for line in lines), end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
