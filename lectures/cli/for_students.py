"""`lab` and `copy`, which students have too."""

import os
import sys
from pathlib import Path
from typing import Any

from classroom.publish import EditionError

from .. import IN_STUDENTS_ZIP, MASTERS
from .command_line import HOME, CommandLine, Options


def lecture_of(master: Path, edition: str) -> Any:
    """A students' zip holds only their own edition, and not the code that makes others."""
    if IN_STUDENTS_ZIP:
        from classroom.publish.masters import read

        return read(master)
    from classroom.publish.editions import edition_of

    return edition_of(master, edition)


def copy(options: Options) -> None:
    """write or update the notebooks in a folder"""
    from classroom.publish.copies import bring_up_to_date

    if options.folder.resolve() == MASTERS.resolve():
        sys.exit("That folder holds the masters. Name another.")
    if options.check:
        options.check(options.masters)
    # All are made before any is written, so that a bad marker leaves nothing behind.
    lectures = {master.name: lecture_of(master, options.edition) for master in options.masters}
    for name, lecture in lectures.items():
        if done := bring_up_to_date(options.folder / name, lecture):
            print(done)


def lab(options: Options) -> int:
    """open your working copies in JupyterLab, from work/ or from a folder that is named first"""
    return open_copies(options, HOME / "work", "full")


def open_copies(options: Options, usual: Path, edition: str, fresh: bool = False) -> int:
    """A copy that names its edition keeps it. One that cannot be updated is left as it is."""
    from classroom.publish import copies

    folder, masters, extra = usual, options.masters, options.extra
    if extra and not extra[0].startswith("-"):
        folder = Path(extra.pop(0))
    if extra and not extra[0].startswith("-"):
        sys.exit(f"Name one folder, and not {extra[0]} as well.")
    if folder.resolve() == MASTERS.resolve():
        masters = []
    elif folder.resolve() != usual.resolve() and not options.only:  # it keeps its own choice of lectures
        masters = [master for master in masters if (folder / master.name).exists()] or masters
    for master in masters:
        path = folder / master.name
        try:
            notebook = None if fresh else copies.opened(path)
            lecture = lecture_of(master, notebook.metadata.get("edition", edition) if notebook else edition)
            if done := (copies.start_afresh if fresh else copies.bring_up_to_date)(path, lecture):
                print(done, flush=True)
        except (EditionError, OSError) as error:
            print(f"Not updated: {error}", file=sys.stderr)
    return jupyter(folder, extra)


def jupyter(folder: Path, extra: list[str]) -> int:
    from jupyterlab.labapp import main

    from ..kit.warm_up import compile_once

    compile_once()
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    folder.mkdir(parents=True, exist_ok=True)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        extra = ["--allow-root", *extra]
    return main([str(folder), *extra]) or 0


def main() -> int:
    line = CommandLine()
    line.add(lab, "JupyterLab")
    line.add(copy, edition="student", check=None).add_argument("folder", type=Path, metavar="DIR")
    return line.run()
