"""`python -m throw_sim grade PATH...`: class grading for the cup alone, with a row per file."""

import os
import sys


def main() -> int:
    # `python -m` looks in the current folder first, where a student's random.py could be lying.
    sys.path[0] = root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    import argparse
    from pathlib import Path

    from classroom.handins import command
    from classroom.handins.assignment import Assignment

    parser = argparse.ArgumentParser(prog="python -m throw_sim")
    commands = parser.add_subparsers(required=True, dest="command")
    command.add_arguments(commands.add_parser("grade", help="grade saved hand-ins"))
    lectures = [*Path(root).glob("lectures/originals/*.ipynb")] or [*Path(root).glob("lectures/*.ipynb")]
    # With the lecture at hand, its demonstrations need not be run.
    cup = Assignment(
        "throw_sim.exercise", next((path for path in lectures if path.stem == "04_cup_throw"), None)
    )
    return command.grade(
        parser.parse_args(), [cup], [path.name for path in lectures], every=True, by_file=True
    )


if __name__ == "__main__":
    sys.exit(main())
