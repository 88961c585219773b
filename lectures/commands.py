"""The commands of `python -m lectures`. Each imports the slow things that it needs only when it runs."""

import argparse
import os
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

from nbformat import NotebookNode

from classroom.files import write_whole
from classroom.publish import copies
from classroom.publish.editions import EDITIONS, edition_of
from classroom.publish.masters import EditionError

from . import HERE, MASTERS, for_students, grading, notebooks

LECTURES = {int(path.name[:2]): path for path in notebooks()}
ROOT = HERE.parent if (HERE.parent / "requirements.txt").exists() else Path()  # or it is an installed package
Options = argparse.Namespace


def update(folder: Path, master: Path, edition: NotebookNode) -> None:
    unpacked_over = HERE / master.name if MASTERS != HERE else None  # students once worked there
    if done := copies.bring_up_to_date(folder / master.name, edition, unpacked_over):
        print(done, flush=True)


def copy(options: Options) -> None:
    """write or update the notebooks in a folder"""
    if options.folder.resolve() == MASTERS.resolve():
        sys.exit("That folder holds the masters. Name another.")
    # All are made before any is written, so that a bad marker leaves nothing behind.
    editions = {master: edition_of(master, options.edition) for master in options.masters}
    for master, edition in editions.items():
        update(options.folder, master, edition)


def lab(options: Options) -> int:
    """open your working copies in JupyterLab"""
    return open_copies(options, ROOT / "work", "full" if MASTERS == HERE else "student")


def live(options: Options) -> int:
    """open the live edition, with gaps to type in class"""
    return open_copies(options, ROOT / "work/live", "live")


def edit(options: Options) -> int:
    """open the masters themselves, to change the course"""
    return jupyter(MASTERS, options.extra)


def open_copies(options: Options, usual: Path, edition: str) -> int:
    """Another folder that already has lectures keeps its choice of them, and their edition."""
    folder = options.folder or usual
    present = {m: copies.opened(folder / m.name) for m in options.masters if (folder / m.name).exists()}
    own_choice = present and folder.resolve() != usual.resolve()
    for master in [] if folder.resolve() == MASTERS.resolve() else present if own_choice else options.masters:
        notebook = present.get(master)
        its_edition = notebook.metadata.get("edition", edition) if notebook else edition
        try:
            update(folder, master, edition_of(master, its_edition))
        except EditionError as error:
            print(f"Not updated: {error}", file=sys.stderr)
    return jupyter(folder, options.extra)


def jupyter(folder: Path, extra: list[str]) -> int:
    from jupyterlab.labapp import main

    from .kit.warm_up import compile_once

    compile_once()
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    folder.mkdir(parents=True, exist_ok=True)
    return (
        main([str(folder), *["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0), *extra]) or 0
    )


def student(options: Options) -> None:
    """build the students' zip"""
    for_students.build_zip(options.path, options.masters, options.address)
    print(f"written: {options.path}")


def handouts(options: Options) -> None:
    """build the web pages"""
    from classroom.publish import handouts

    handouts.build(options.folder, options.masters)
    for held_back in set(notebooks()) - set(options.masters):
        (options.folder / f"{held_back.stem}.html").unlink(missing_ok=True)
    print(f"written: {options.folder / 'index.html'}")


def store_notebooks(options: Options) -> None:
    """run the masters and store their outputs"""
    from nbclient.exceptions import CellExecutionError

    from classroom.publish.store import store, tagged_picture

    for path in options.paths or options.masters:
        began = time.perf_counter()
        try:
            changed = store(path)
        except CellExecutionError as error:
            sys.exit(f"{path.name} is left as it was, because a cell failed.\n{error}")
        if picture := tagged_picture(path, "readme"):
            write_whole(ROOT / "docs/methods.png", picture)
        print(f"{path.name}: {'stored' if changed else 'unchanged'} ({time.perf_counter() - began:.0f} s)")


def changes(options: Options) -> int:
    """list the printed lines that a fresh run changes"""
    from classroom.publish import store

    found = [line for master in options.masters for line in store.changes(master)]
    print("\n".join(found) or "Every printed number is unchanged.")
    return int(bool(found))


def run_modules(*commands: list[str]) -> int:
    """Until one fails."""
    statuses = (subprocess.call([sys.executable, "-m", *command], cwd=ROOT) for command in commands)
    return next(filter(None, statuses), 0)


def test(options: Options) -> int:
    """ruff, mypy, the unit tests, and nbval on every notebook"""
    os.environ.setdefault("NUMBA_NUM_THREADS", "1")  # the tests already fill the cores
    projected = ["--line-length", "88", *map(str, notebooks())]
    return run_modules(
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "--exclude", "*.ipynb", "."],
        ["ruff", "check", *projected],
        ["ruff", "format", "--check", *projected],
        ["mypy"],
        ["pytest", "--numprocesses", "2", "-m", "not elsewhere", *options.extra],
    )


def test_elsewhere(options: Options) -> int:
    """the slow passes: another computer, Colab, installing, and a browser"""
    return run_modules(["pytest", "--numprocesses", "2", "-m", "elsewhere", *options.extra])


def bench(options: Options) -> int:
    """install the peers, and time the course against them"""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    peers = [
        "pip",
        "install",
        "--quiet",
        "-r",
        "requirements.txt",
        *project["optional-dependencies"]["peers"],
    ]
    return run_modules(peers, ["tests.benchmarks", *options.extra])


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m lectures")
    commands = parser.add_subparsers(required=True, dest="command")

    def add(run: Callable[[Options], int | None], name: str = "") -> argparse.ArgumentParser:
        command = commands.add_parser(
            name or run.__name__.replace("_", "-"), help=run.__doc__, allow_abbrev=False
        )
        command.add_argument(
            "--only", nargs="+", type=int, choices=LECTURES, metavar="N", help="these lectures"
        )
        command.set_defaults(run=run)
        return command

    for opener in [lab, live] if MASTERS == HERE else [lab]:
        add(opener).add_argument("folder", nargs="?", type=Path, metavar="DIR")
    command = add(copy)
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument("--edition", choices=EDITIONS, default="student", help="default: student")
    grading.add_arguments(add(grading.grade))
    if MASTERS == HERE:  # the lecturer's
        command = add(student)
        command.add_argument(
            "path", nargs="?", type=Path, default=ROOT / "build/policy-gradients-student.zip"
        )
        command.add_argument("--address", default="", metavar="URL", help="where Colab will find this zip")
        add(handouts).add_argument("folder", nargs="?", type=Path, default=ROOT / "build/handouts")
        add(store_notebooks, "notebooks").add_argument("paths", nargs="*", type=Path)
        for run in [edit, changes, test, test_elsewhere, bench]:
            add(run)
    return parser


def main() -> int:
    parser = make_parser()
    options, extra = parser.parse_known_args()
    options.extra = extra
    if options.extra and options.run not in [
        lab,
        live,
        edit,
        test,
        test_elsewhere,
        bench,
    ]:  # these pass them on
        parser.error(f"unrecognized arguments: {' '.join(options.extra)}")
    options.masters = [LECTURES[number] for number in sorted(set(options.only or LECTURES))]
    try:
        return options.run(options) or 0
    except (EditionError, OSError) as error:
        sys.exit(f"Nothing more was written. {error}")
