"""`python -m lectures grade`: this course's exercises, handed to the classroom's grader."""

import argparse
import sys

from . import PACKAGES, exercises
from .commands import LECTURES


def grade(options: argparse.Namespace) -> int:
    """grade a download or a folder of hand-ins"""
    from classroom.handins import command
    from classroom.handins.assignment import Assignment

    assignments = [Assignment(f"{exercises.__name__}.{name}", LECTURES) for name in exercises.names()]
    assignments = [assignment for assignment in assignments if assignment.exercise.lecture in LECTURES]
    assignments.sort(key=lambda assignment: assignment.exercise.lecture)
    wanted = [assignment for assignment in assignments if assignment.exercise.lecture in (options.only or [])]
    if without := set(options.only or []) - {assignment.exercise.lecture for assignment in wanted}:
        sys.exit(f"Lecture {min(without)} has no exercise.")
    return command.grade(options, assignments, wanted, PACKAGES)
