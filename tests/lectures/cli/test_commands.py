"""A command does what its help says, or refuses and writes nothing."""

import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lectures import PACKAGES
from lectures.cli import for_developers, for_lecturers, for_students
from tests.helpers.notebooks import ROOT, printed, pytest_on


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs in an empty folder, and returns what JupyterLab or the other programs were given."""

    def run(*arguments):
        calls = []
        monkeypatch.setattr(for_students, "jupyter", lambda folder, extra: calls.append((folder.name, extra)))
        monkeypatch.setattr(for_developers, "run", lambda *line: calls.append(line) or 0)
        monkeypatch.setattr("sys.argv", ["lectures", *arguments])
        assert for_lecturers.main() == 0
        return calls

    monkeypatch.chdir(tmp_path)
    for commands in [for_lecturers, for_students]:
        monkeypatch.setattr(commands, "HOME", tmp_path)
    return run


@pytest.mark.parametrize(
    ("arguments", "folder", "extra"),
    [
        (["--port", "8901"], "work", ["--port", "8901"]),
        (["week", "--ip", "localhost", "--port=8901"], "week", ["--ip", "localhost", "--port=8901"]),
        (["week", "--debug"], "week", ["--debug"]),
    ],
)
@pytest.mark.needs(1)
def test_an_option_s_value_is_no_folder(command, tmp_path, arguments, folder, extra):
    assert command("lab", *arguments, "--only", "1") == [(folder, extra)]
    assert [path.name for path in tmp_path.iterdir()] == [folder]


@pytest.mark.needs(1, 3)
def test_only_adds_a_lecture_to_a_folder_that_has_others(command, tmp_path):
    command("lab", "week", "--only", "1")
    command("lab", "week", "--only", "1", "3")
    assert sorted(path.name[:2] for path in (tmp_path / "week").iterdir()) == ["01", "03"]


@pytest.mark.parametrize(
    "line",
    [
        "lab one two",
        "student marks.csv",
        "edit --only 4",
        "bench --only 4",
        "notebooks a.ipynb --only 4",
        "grade . --only 1 4",
        "handouts --port 1",
    ],
)
def test_what_a_command_cannot_do_it_refuses(command, tmp_path, line):
    with pytest.raises(SystemExit) as refusal:
        command(*line.split())
    assert refusal.value.code and not list(tmp_path.iterdir())


def test_help_needs_no_package_and_installs_none(tmp_path):
    for package in PACKAGES:
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "requirements.txt").touch()
    line = [sys.executable, "-S", "-m", "lectures", "grade", "--help"]
    assert "--gradebook" in subprocess.run(line, cwd=tmp_path, capture_output=True, text=True).stdout
    assert not (tmp_path / ".venv").exists()


@pytest.mark.needs(4)
def test_only_picks_one_lecture_s_tests_and_types_are_checked_once(command, monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    *checks, tests = command("test", "--only", "4", "-x")
    assert checks.count(("mypy",)) == 1
    assert tests[-2:] == ("--lecture=4", "-x")
    assert command("nbval", "--only", "4") == [("pytest", "--numprocesses=2", "lectures", "--lecture=4")]
    files = [next(ROOT.glob(f"tests/**/test_{name}.py")) for name in ["simulator", "policies", "freshness"]]
    found = pytest_on("--collect-only", "-q", "--lecture=4", "lectures", *map(str, files)).stdout
    assert all(name in found for name in ["04_cup_throw.ipynb", "test_simulator.py", "published[04]"])
    assert not any(name in found for name in ["03_baselines", "test_policies.py", "published[03]"])


def test_a_kernel_finds_the_course_without_the_path_file(tmp_path, monkeypatch):
    """`-S` skips that file, as Python 3.13 does when iCloud has marked it hidden."""
    source = "import subprocess, sys\nprint(subprocess.call([sys.executable, '-S', '-c', 'import lectures']))"
    nbformat.write(new_notebook(cells=[new_code_cell(source)]), tmp_path / "a.ipynb")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    subprocess.run(
        [sys.executable, "-m", "lectures", "notebooks", tmp_path / "a.ipynb"], cwd=ROOT, check=True
    )
    assert printed(nbformat.read(tmp_path / "a.ipynb", 4).cells[0]).strip() == "0"
