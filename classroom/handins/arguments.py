"""The `grade` command's options. It needs only the standard library, so help can be shown before set-up."""

import argparse
import glob
import os
import sys
from pathlib import Path

from .csv_table import Refused

SECONDS, MAX_SECONDS, MAX_JOBS = 20.0, 3600, 64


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


def check_options(options: argparse.Namespace, lectures_named: bool) -> None:
    if not 0 < options.timeout <= MAX_SECONDS:
        raise Refused(f"--timeout must be above 0 and at most {MAX_SECONDS}")
    if not 1 <= options.jobs <= MAX_JOBS:
        raise Refused(f"--jobs must be from 1 to {MAX_JOBS}")
    if options.column and not options.gradebook:
        raise Refused("--column goes with --gradebook")
    gradebook_alone = options.csv and options.gradebook and lectures_named and not options.feedback
    if not options.paths and not gradebook_alone:
        raise Refused("name the hand-ins or, to fill a gradebook alone, just --only, --csv and --gradebook")
    needed = options.paths or [options.csv]
    if missing := [str(path) for path in needed if not os.path.lexists(path)]:
        raise Refused(f"no such file or folder: {', '.join(missing)}")
    if options.feedback and any(options.feedback.resolve() == path.resolve() for path in options.paths):
        raise Refused("--feedback needs a folder of its own, so that it overwrites no hand-in")


def outputs_of(options: argparse.Namespace) -> list[Path]:
    paths = [path for path in [options.csv, options.gradebook, options.feedback] if path]
    for path, copy in [(options.gradebook, "filled"), (options.csv, "old")]:
        if path:
            paths += path.parent.glob(f"{glob.escape(path.stem)}-{copy}*{path.suffix}")
    return paths
