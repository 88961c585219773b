"""The commands that test and time the course."""

import os
import subprocess
import sys

from .command_line import HOME, Options


def run(*command: object) -> int:
    return subprocess.call([sys.executable, "-m", *map(str, command)], cwd=HOME)


def run_pytest(options: Options, *arguments: object) -> int:
    os.environ.setdefault("NUMBA_NUM_THREADS", "1")  # the tests already fill the cores
    lectures = [f"--lecture={number}" for number in options.only or []]
    return run("pytest", "--numprocesses=2", *arguments, *lectures, *options.extra)


def nbval(options: Options) -> int:
    """run the notebooks again, and compare all that they print"""
    return run_pytest(options, "lectures")


def test(options: Options) -> int:
    """ruff, mypy, the unit tests, and nbval on every notebook"""
    projected = ["--line-length=88", *options.masters]
    return (
        run("ruff", "check")
        or run("ruff", "format", "--check", "--exclude=*.ipynb")
        or run("ruff", "check", *projected)
        or run("ruff", "format", "--check", *projected)
        or run("mypy")
        or run_pytest(options, "-m", "not elsewhere")
    )


def test_elsewhere(options: Options) -> int:
    """the slow passes: other seeds, systems and versions, installing, and a browser"""
    return run_pytest(options, "-m", "elsewhere")


def bench(options: Options) -> int:
    """install the peers, and time the course against them"""
    if options.only:
        sys.exit("`bench` takes the names of its parts, not --only. docs/speed.md lists them.")
    return run("pip", "install", "--quiet", "-r", "tests/benchmarks/peers.txt") or run(
        "tests.benchmarks", *options.parts
    )
