"""The course away from the checkout: the students' zip, and an installed package."""

import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from lectures import notebooks
from tests.helpers.notebooks import ROOT, path_of, printed, run, solution_lines, tagged


@pytest.fixture
def python_using(tmp_path, monkeypatch):
    """Puts a folder ahead of the checkout, for subprocesses and kernels."""

    def use(folder):
        monkeypatch.setenv("PYTHONPATH", str(folder))

        def python(*arguments):
            return subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)

        found = python(
            "-c", "import lectures, throw_sim; print(lectures.__file__, throw_sim.__file__)"
        ).stdout
        assert found.count(str(folder)) == 2
        return python

    return use


@pytest.mark.elsewhere
def test_a_student_fills_in_the_zip_and_gets_full_marks(tmp_path, python_using):
    subprocess.run([sys.executable, "-m", "lectures", "student", tmp_path / "course.zip"], check=True)
    with zipfile.ZipFile(tmp_path / "course.zip") as archive:
        assert not [name for name in archive.namelist() if "test" in name]
        everything = "".join(archive.read(name).decode() for name in archive.namelist())
        archive.extractall(tmp_path)
    assert not [line for line in solution_lines() if line in everything]
    folder = tmp_path / "policy-gradients"
    python = python_using(folder)
    assert python("-c", "from lectures import checks; from lectures.kit import Policies").returncode == 0

    refused = python("-m", "lectures", "copy", "peek", "--edition", "full")
    assert refused.returncode == 2 and not (tmp_path / "peek").exists()
    assert python("-m", "lectures", "copy", "fresh").returncode == 0

    path = tmp_path / "fresh" / path_of("04").name
    notebook = nbformat.read(path, as_version=4)
    blanks = [cell for cell in notebook.cells if "exercise" in cell.metadata.get("tags", [])]
    for blank, answer in zip(blanks, tagged("04", "exercise"), strict=True):
        blank.source = answer.source
    nbformat.write(run(notebook, path.parent), path)
    assert any("Score: 3 of 3" in printed(cell) for cell in notebook.cells)


@pytest.mark.parametrize("statement", ["from throw_sim import rl, pictures", "from lectures import kit"])
def test_the_simulators_load_no_grading_code(statement):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{statement}; import sys; print(*sys.modules)"], text=True
    )
    assert not re.search(r"classroom|exercise", loaded)


@pytest.mark.elsewhere
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_package_copies_runs_and_grades(tmp_path, python_using, source):
    repo, site = tmp_path / "repo", tmp_path / "site"
    for package in ["classroom", "lectures", "throw_sim"]:
        shutil.copytree(ROOT / package, repo / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ["pyproject.toml", "README.md"]:
        shutil.copy(ROOT / name, repo)
    (repo / "lectures/Untitled.ipynb").write_text("{}")
    pip, offline = (
        [sys.executable, "-m", "pip", "--quiet"],
        ["--no-deps", "--no-index", "--no-build-isolation"],
    )
    if source == "wheel":
        subprocess.run([*pip, "wheel", *offline, "--wheel-dir", tmp_path, repo], check=True)
        (target,) = tmp_path.glob("*.whl")
    else:
        for command in ["init", "add .", "-c user.name=test -c user.email=test@example.org commit -m test"]:
            subprocess.run(["git", *command.split()], cwd=repo, check=True, capture_output=True)
        target = f"git+{repo.as_uri()}"
    subprocess.run([*pip, "install", *offline, "--target", site, target], check=True)
    assert (site / "classroom/publish/templates/style.css").exists()
    assert sorted(path.name for path in site.glob("lectures/*.ipynb")) == [path.name for path in notebooks()]

    python = python_using(site)
    assert python("-m", "lectures", "copy", "class", "--edition", "full").returncode == 0
    path = tmp_path / "class" / path_of("04" if source == "wheel" else "01").name
    run(nbformat.read(path, as_version=4), path.parent)
    assert "1 of 1 have full marks" in python("-m", "lectures", "grade", f"class/{path_of('04').name}").stdout


def test_grading_does_not_wait_for_the_publishing_tools():
    program = "import sys, lectures.cli.for_lecturers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()
    assert not {"nbformat", "nbdime", "jupyterlab", "torch"} & set(loaded)
