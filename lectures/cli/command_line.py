"""What all commands share. A command is a function of the options: its name and docstring make the help."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from classroom import ROOT
from classroom.publish import EditionError

from .. import notebooks

LECTURES = {int(path.name[:2]): path for path in notebooks()}
HOME = ROOT if (ROOT / "requirements.txt").exists() else Path()  # or it is an installed package
Options = argparse.Namespace


class CommandLine:
    def __init__(self) -> None:
        self.parser = argparse.ArgumentParser(prog="python -m lectures")
        self.commands = self.parser.add_subparsers(required=True, dest="command")

    def add(self, run: Callable, passes_to: str = "", **defaults: object) -> argparse.ArgumentParser:
        """With `passes_to`, unknown arguments are left in `options.extra` for that program."""
        command = self.commands.add_parser(
            run.__name__.replace("_", "-"),
            help=run.__doc__,
            description=run.__doc__,
            epilog=passes_to and f"Other options go to {passes_to}.",
            allow_abbrev=False,
        )
        command.add_argument(
            "--only", nargs="+", type=int, choices=LECTURES, metavar="N", help="these lectures"
        )
        command.set_defaults(run=run, passes_to=passes_to, **defaults)
        return command

    def run(self) -> int:
        options, extra = self.parser.parse_known_args()
        options.extra = extra
        if options.extra and not options.passes_to:
            self.parser.error(f"unrecognized arguments: {' '.join(options.extra)}")
        options.masters = [LECTURES[number] for number in sorted(set(options.only or LECTURES))]
        try:
            return options.run(options) or 0
        except (EditionError, OSError) as error:
            sys.exit(f"Nothing more was written. {error}")
