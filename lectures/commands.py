"""The students' commands, `lab` and `copy`. Each imports the slow things that it needs only when it runs."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from classroom.publish import EditionError

from . import HERE, MASTERS, notebooks

if TYPE_CHECKING:
    from nbformat import NotebookNode

LECTURES = {int(path.name[:2]): path for path in notebooks()}
ROOT = HERE.parent if (HERE.parent / "requirements.txt").exists() else Path()  # or it is an installed package
Options = argparse.Namespace
Command = Callable[[Options], int | None]
NOT_JOINED = ["--only", "--fresh", "--no-browser"]


def lab(options: Options) -> int:
    """open your working copies in JupyterLab"""
    from classroom.publish.copies import bring_up_to_date
    from classroom.publish.masters import read

    def update(master: Path, path: Path) -> str:
        return bring_up_to_date(path, read(master))

    return open_copies(options, ROOT / "work", update)


def copy(options: Options) -> None:
    """write or update the notebooks in a folder"""
    from classroom.publish.masters import read

    write_copies(options.folder, {master.name: read(master) for master in options.masters})


def write_copies(folder: Path, lectures: dict[str, NotebookNode]) -> None:
    from classroom.publish.copies import bring_up_to_date

    if folder.resolve() == MASTERS.resolve():
        sys.exit("That folder holds the masters. Name another.")
    for name, lecture in lectures.items():
        if done := bring_up_to_date(folder / name, lecture):
            print(done, flush=True)


def wanted_in(folder: Path, usual: Path, options: Options) -> list[Path]:
    """Without --only, a folder other than the usual one keeps its own choice of lectures, if it has any."""
    if folder.resolve() == MASTERS.resolve():
        return []
    if options.only or folder.resolve() == usual.resolve():
        return options.masters
    present = [master for master in options.masters if (folder / master.name).exists()]
    return present or options.masters


def open_copies(options: Options, usual: Path, update: Callable[[Path, Path], str]) -> int:
    """A copy that cannot be updated is left as it is, and the others still open."""
    folder = options.folder or usual
    for master in wanted_in(folder, usual, options):
        try:
            if done := update(master, folder / master.name):
                print(done, flush=True)
        except (EditionError, OSError) as error:
            print(f"Not updated: {error}", file=sys.stderr)
    return jupyter(folder, options.extra)


def jupyter(folder: Path, extra: list[str]) -> int:
    from jupyterlab.labapp import main

    from .kit.warm_up import compile_once

    compile_once()
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    folder.mkdir(parents=True, exist_ok=True)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        extra = ["--allow-root", *extra]
    return main([str(folder), *extra]) or 0


def with_values_joined(arguments: list[str]) -> list[str]:
    """JupyterLab's `--port 8901` becomes `--port=8901`, so that the value is not taken for a folder."""
    joined = arguments[:1]
    for argument in arguments[1:]:
        option = joined[-1]
        wants_value = option.startswith("--") and "=" not in option and option not in NOT_JOINED
        if wants_value and not argument.startswith("-"):
            joined[-1] = f"{option}={argument}"
        else:
            joined.append(argument)
    return joined


class CommandLine:
    """A command is a function of the options. Its name and its docstring make the help."""

    def __init__(self) -> None:
        self.parser = argparse.ArgumentParser(prog="python -m lectures")
        self.commands = self.parser.add_subparsers(required=True, dest="command")

    def add(self, run: Command, name: str = "", passes_to: str = "") -> argparse.ArgumentParser:
        """With `passes_to`, unknown arguments are left in `options.extra` for that program."""
        command = self.commands.add_parser(
            name or run.__name__.replace("_", "-"),
            help=run.__doc__,
            description=run.__doc__,
            epilog=f"Other options go to {passes_to}." if passes_to else None,
            allow_abbrev=False,
        )
        command.add_argument(
            "--only", nargs="+", type=int, choices=LECTURES, metavar="N", help="these lectures"
        )
        command.set_defaults(run=run, passes_to=passes_to)
        return command

    def add_opener(self, run: Command) -> argparse.ArgumentParser:
        command = self.add(run, passes_to="JupyterLab")
        command.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="in place of the usual one")
        return command

    def run(self) -> int:
        options, extra = self.parser.parse_known_args()
        if options.passes_to == "JupyterLab":
            options, extra = self.parser.parse_known_args(with_values_joined(sys.argv[1:]))
            if words := [argument for argument in extra if not argument.startswith("-")]:
                self.parser.error(f"unrecognized arguments: {' '.join(words)}")
        if extra and not options.passes_to:
            self.parser.error(f"unrecognized arguments: {' '.join(extra)}")
        options.extra = extra
        options.masters = [LECTURES[number] for number in sorted(set(options.only or LECTURES))]
        try:
            return options.run(options) or 0
        except (EditionError, OSError) as error:
            sys.exit(f"Nothing more was written. {error}")


def main() -> int:
    line = CommandLine()
    line.add_opener(lab)
    line.add(copy).add_argument("folder", type=Path, metavar="DIR")
    return line.run()
