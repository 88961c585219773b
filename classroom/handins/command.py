"""The `grade` command: find the hand-ins, run them, and write the marks wherever they are wanted."""

import argparse
import contextlib
import io
import os
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from .assignment import Assignment
from .find import Finder
from .gradebook import Gradebook
from .plan import Row, rows_for
from .process import SECONDS, MachineFault
from .read import Unreadable
from .results import Result, summary, write_feedback
from .run import run_tasks
from .sheet import Sheet
from .table import Refused, printable

MAX_SECONDS, MAX_JOBS, SAVE_SECONDS = 3600, 64, 2
INTERRUPTED = 130


def add_arguments(parser: argparse.ArgumentParser) -> None:
    cores = min(len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1, MAX_JOBS)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a download, a folder or files")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write or update this grade sheet")
    parser.add_argument("--gradebook", type=Path, metavar="EXPORT.csv", help="fill a copy of this export")
    parser.add_argument("--column", metavar="TITLE", help="the assignment, if the export has several")
    parser.add_argument("--feedback", type=Path, metavar="DIR", help="write a file per student here")
    parser.add_argument(
        "--timeout", type=float, default=SECONDS, metavar="SECONDS", help="of CPU, per step (%(default)g)"
    )
    parser.add_argument(
        "--jobs", type=int, default=cores, metavar="N", help="hand-ins at a time (%(default)s)"
    )


def grade(
    options: argparse.Namespace,
    assignments: Sequence[Assignment],
    lectures: Sequence[str],
    every: bool,
    by_file: bool = False,
) -> int:
    """Marks `every` assignment, or else those that somebody answered. Returns the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        check_options(options)
        sheet = Sheet(options.csv, by_file) if options.csv else None
        gradebook = Gradebook(options.gradebook, options.column) if options.gradebook else None
        with tempfile.TemporaryDirectory(prefix="handins-", ignore_cleanup_errors=True) as scratch:
            ours = [path for path in [options.csv, options.gradebook, options.feedback] if path]
            handins = Finder(assignments, lectures, Path(scratch)).find(options.paths, ignoring=ours)
            if not handins:
                raise Refused("found nothing that was handed in")
            efforts = [
                max((f.efforts[n] for h in handins for f in h.files), default=0)
                for n in range(len(assignments))
            ]
            chosen = [n for n, effort in enumerate(efforts) if every or effort == max(efforts)]
            if gradebook and not every and len(chosen) > 1:
                raise Refused(
                    "the hand-ins answer several lectures; say which this gradebook is for, with --only"
                )
            rows = list(rows_for(handins, assignments, chosen, by_file))
            results = mark_rows(rows, options, Path(scratch), sheet, by_file)
        complete = len(results) == len(rows)
        if options.feedback:
            write_feedback(options.feedback, results)
        for path in filter(None, [options.csv, options.feedback] if results else []):
            say(printable(f"Written: {path}"))
        if gradebook and complete:
            say(gradebook.fill(results))
    except (Refused, Unreadable, MachineFault, OSError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED
    if not complete:
        say(f"Interrupted: only {len(results)} of {len(rows)} were graded.")
    return 0 if complete else INTERRUPTED


def check_options(options: argparse.Namespace) -> None:
    if not 0 < options.timeout <= MAX_SECONDS:
        raise Refused(f"--timeout must be above 0 and at most {MAX_SECONDS}")
    if not 1 <= options.jobs <= MAX_JOBS:
        raise Refused(f"--jobs must be from 1 to {MAX_JOBS}")
    if missing := [str(path) for path in options.paths if not os.path.lexists(path)]:
        raise Refused(f"no such file or folder: {', '.join(missing)}")
    if options.feedback and any(options.feedback.resolve() == path.resolve() for path in options.paths):
        raise Refused("--feedback needs a folder of its own, so that it overwrites no hand-in")


def mark_rows(
    rows: list[Row], options: argparse.Namespace, scratch: Path, sheet: Sheet | None, by_file: bool
) -> list[Result]:
    """However it ends, the finished rows are saved and shown."""
    owners = [(number, task) for number, (_, tasks) in enumerate(rows) for task in tasks]
    left, stop, saved = Counter(number for number, _ in owners), stop_on_signals(), time.monotonic()

    def finished() -> list[Result]:
        return [result for number, (result, _) in enumerate(rows) if not left[number]]

    marks = run_tasks([task for _, task in owners], options.timeout, options.jobs, scratch, stop)
    try:
        with (
            contextlib.closing(marks),
            tqdm(marks, "grading", len(owners), leave=False, unit=" files") as bar,
        ):
            for index, mark in bar:
                number, task = owners[index]
                rows[number][0].marks[task.assignment.exercise.name] = mark
                left[number] -= 1
                if sheet and time.monotonic() > saved + max(SAVE_SECONDS, len(rows) / 200) and finished():
                    # It may be open in Excel just now; the last save will tell.
                    with contextlib.suppress(PermissionError):
                        sheet.update(finished())
                    saved = time.monotonic()
    finally:
        try:
            if sheet and finished():
                sheet.update(finished())
        finally:
            say(summary(finished(), by_file))
    return finished()


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP"):
            signal.signal(number, lambda *_: stop.set())
    return stop


def say(text: str) -> None:
    """A closed terminal, or a pipe into `head`, must not stop the files from being written."""
    try:
        print(text, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
