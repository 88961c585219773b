"""`python -m lectures grade`: this course's exercises, handed to the classroom's grader."""

import argparse
import sys

from classroom.handins import command
from classroom.handins.assignment import Assignment
from classroom.handins.command import add_arguments

from . import exercises, notebooks

__all__ = ["add_arguments", "grade"]


def grade(options: argparse.Namespace) -> int:
    """grade a download or a folder of hand-ins"""
    lectures = {int(path.name[:2]): path for path in notebooks()}
    assignments = [Assignment(f"{exercises.__name__}.{name}") for name in exercises.names()]
    for assignment in assignments:
        assignment.master = lectures.get(assignment.exercise.lecture)
    chosen = sorted((a for a in assignments if a.master in options.masters), key=lambda a: a.exercise.lecture)
    if not chosen:
        sys.exit("Those lectures have no exercise.")
    return command.grade(options, chosen, [path.name for path in notebooks()], every=bool(options.only))
