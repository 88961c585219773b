"""The commands that test and time the course."""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

from . import notebooks
from .commands import ROOT, Options

SYSTEMS = ["linux", "win32", "darwin"]


def run(*command: str) -> int:
    return subprocess.call([sys.executable, "-m", *command], cwd=ROOT)


def lint() -> int:
    projected = ["--line-length", "88", *map(str, notebooks())]
    return (
        run("ruff", "check", ".")
        or run("ruff", "format", "--check", "--exclude", "*.ipynb", ".")
        or run("ruff", "check", *projected)
        or run("ruff", "format", "--check", *projected)
    )


def check_types() -> int:
    def on(system: str) -> int:
        return run("mypy", "--platform", system, "--cache-dir", f".mypy_cache/{system}")

    with ThreadPoolExecutor() as pool:
        return int(any(list(pool.map(on, SYSTEMS))))


def run_pytest(marks: str, options: Options) -> int:
    lectures = [f"--lecture={number}" for number in options.only or []]
    return run("pytest", "--numprocesses", "2", "-m", marks, *lectures, *options.extra)


def test(options: Options) -> int:
    """ruff, mypy for three systems, the unit tests, and nbval on every notebook"""
    os.environ.setdefault("NUMBA_NUM_THREADS", "1")  # the tests already fill the cores
    return lint() or check_types() or run_pytest("not elsewhere", options)


def test_elsewhere(options: Options) -> int:
    """the slow passes: other seeds, another computer, Colab, installing, and a browser"""
    return run_pytest("elsewhere", options)


def bench(options: Options) -> int:
    """install the peers, and time the course against them"""
    if options.only:
        sys.exit("`bench` takes the names of its parts, not --only. docs/speed.md lists them.")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    peers = project["optional-dependencies"]["peers"]
    failed = run("pip", "install", "--quiet", "-r", "requirements.txt", *peers)
    return failed or run("tests.benchmarks", *options.parts)
