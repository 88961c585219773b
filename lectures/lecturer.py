"""The lecturer's commands. Each imports the slow things that it needs only when it runs."""

import os
import subprocess
import sys
import time
import tomllib
from pathlib import Path

from classroom.files import write_whole

from . import MASTERS, commands, grading, notebooks
from .commands import ROOT, CommandLine, Options

EDITIONS = ("student", "live", "full")


def copy(options: Options) -> None:
    """write or update the notebooks in a folder"""
    from classroom.publish.editions import edition_of

    # All are made before any is written, so that a bad marker leaves nothing behind.
    lectures = {master.name: edition_of(master, options.edition) for master in options.masters}
    commands.write_copies(options.folder, lectures)


def lab(options: Options) -> int:
    """open your working copies in JupyterLab"""
    return open_edition(options, ROOT / "work", "full")


def live(options: Options) -> int:
    """open the live edition, with gaps to type in class"""
    return open_edition(options, ROOT / "work/live", "live", options.fresh)


def open_edition(options: Options, usual: Path, edition: str, fresh: bool = False) -> int:
    """A copy that names its edition keeps it."""
    from classroom.publish import copies
    from classroom.publish.editions import edition_of

    def update(master: Path, path: Path) -> str:
        if fresh:
            return copies.start_afresh(path, edition_of(master, edition))
        notebook = copies.opened(path)
        its_edition = notebook.metadata.get("edition", edition) if notebook else edition
        return copies.bring_up_to_date(path, edition_of(master, its_edition))

    return commands.open_copies(options, usual, update)


def edit(options: Options) -> int:
    """open the masters themselves, to change the course"""
    return commands.jupyter(MASTERS, options.extra)


def student(options: Options) -> None:
    """build the students' zip"""
    from . import for_students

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


def main() -> int:
    line = CommandLine()
    line.add(lab, passes_on=True).add_argument("folder", nargs="?", type=Path, metavar="DIR")

    command = line.add(live, passes_on=True)
    command.add_argument("folder", nargs="?", type=Path, metavar="DIR")
    command.add_argument(
        "--fresh", action="store_true", help="put the old copies aside, and get the gaps back"
    )

    command = line.add(copy)
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument("--edition", choices=EDITIONS, default="student", help="default: student")

    grading.add_arguments(line.add(grading.grade))

    command = line.add(student)
    command.add_argument("path", nargs="?", type=Path, default=ROOT / "build/policy-gradients-student.zip")
    command.add_argument("--address", default="", metavar="URL", help="where Colab will find this zip")

    line.add(handouts).add_argument("folder", nargs="?", type=Path, default=ROOT / "build/handouts")
    line.add(store_notebooks, "notebooks").add_argument("paths", nargs="*", type=Path)
    line.add(edit, passes_on=True)
    line.add(changes)
    for run in [test, test_elsewhere, bench]:
        line.add(run, passes_on=True)
    return line.run()
