"""The course away from the checkout: the students' zip, an installed package, and the handouts."""

import html
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from classroom.publish import handouts
from lectures import notebooks

from .notebooks import ROOT, path_of, printed, run, solution_lines, tagged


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

    probe = """from lectures import checks
import throw_sim
for name in ["best_baseline", "n_step_target", "clipped_share"]:
    (check,) = getattr(checks, f"check_{name}").checks
    assert check.model is None and not check.hidden
assert not throw_sim.grade.checks[0].hidden"""
    assert python("-c", probe).returncode == 0
    assert not [
        path for path in folder.glob("lectures/exercises/*.py") if "def model" in path.read_text("utf-8")
    ]

    refused = python("-m", "lectures", "copy", "peek", "--edition", "full")
    assert refused.returncode == 1 and "student copy" in refused.stderr and not (tmp_path / "peek").exists()
    assert python("-m", "lectures", "copy", "fresh").returncode == 0

    path = tmp_path / "fresh" / path_of("04").name
    assert "not written yet" in python("-m", "throw_sim", "grade", path).stdout
    notebook = nbformat.read(path, as_version=4)
    blanks = [cell for cell in notebook.cells if "exercise" in cell.metadata.get("tags", [])]
    for blank, answer in zip(blanks, tagged("04", "exercise"), strict=True):
        blank.source = answer.source
    nbformat.write(run(notebook, path.parent), path)
    assert any("Score: 3 of 3" in printed(cell) for cell in notebook.cells)
    assert "1 of 1 have full marks" in python("-m", "throw_sim", "grade", path).stdout


def test_a_lecturer_adds_the_exercise_that_the_manual_shows(tmp_path, python_using):
    for package in ["classroom", "lectures", "throw_sim"]:
        shutil.copytree(ROOT / package, tmp_path / "repo" / package)
    example = re.search(
        r"```python\n(# lectures/exercises/(\w+.py).*?)```",
        (ROOT / "docs/grading.md").read_text("utf-8"),
        re.S,
    )
    (tmp_path / "repo/lectures/exercises" / example[2]).write_text(example[1], encoding="utf-8")
    answer = "def discounted_return(rs, gamma):\n    return sum(gamma**t * r for t, r in enumerate(rs, {}))\n"
    (tmp_path / "class").mkdir()
    for start, student in enumerate(["ana", "ben"]):
        check = "from lectures import checks\nprint(checks.check_discounted_return(discounted_return))"
        (tmp_path / f"class/{student}.py").write_text(answer.format(start) + check)
    python = python_using(tmp_path / "repo")
    assert "Score: 2 of 2" in python("class/ana.py").stdout
    assert re.search(
        r"ana +2\nben +0 +first reward discounted", python("-m", "lectures", "grade", "class").stdout
    )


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
    assert (
        "1 of 1 have full marks" in python("-m", "throw_sim", "grade", f"class/{path_of('04').name}").stdout
    )


def test_handouts_load_nothing_from_outside_and_hold_no_answer(tmp_path):
    handouts.build(tmp_path, notebooks())
    index = (tmp_path / "index.html").read_text(encoding="utf-8")
    for path in notebooks():
        assert f'href="{path.stem}.html"' in index
        page = (tmp_path / f"{path.stem}.html").read_text(encoding="utf-8")
        loaded = re.findall(r'(?:src|<link[^>]*href)="(?!data:)([^"?]+)', page)
        assert loaded and all((tmp_path / name).is_file() for name in loaded)
        assert not re.search(r"import\s*\(|@import", page)
        text = html.unescape(re.sub("<[^>]+>", "", page))
        assert "use_style()" in text and not [line for line in solution_lines() if line in text]


def test_a_week_s_zip_unpacks_over_a_released_folder_and_loses_nothing(tmp_path, python_using):
    work = tmp_path / "policy-gradients/lectures" / path_of("04").name
    work.parent.mkdir(parents=True)
    shutil.copy(RELEASED := ROOT / "tests/released/handin_v1.ipynb", work)
    subprocess.run(
        [sys.executable, "-m", "lectures", "student", tmp_path / "z.zip", "--only", "2", "4"], check=True
    )
    shutil.unpack_archive(tmp_path / "z.zip", tmp_path)
    python = python_using(tmp_path / "policy-gradients")
    assert "with your work" in python("-m", "lectures", "copy", "work").stdout
    assert work.read_bytes() == RELEASED.read_bytes()
    assert [path.name[:2] for path in sorted((tmp_path / "work").iterdir())] == ["02", "04"]
    assert not list(tmp_path.rglob("*ppo*")) and not list(tmp_path.rglob("clipped_share.py"))
    assert "1 of 1 have full marks" in python("-m", "throw_sim", "grade", "work").stdout

    subprocess.run(
        [sys.executable, "-m", "lectures", "student", tmp_path / "z.zip", "--only", "5"], check=True
    )
    shutil.unpack_archive(tmp_path / "z.zip", tmp_path / "policy-gradients")
    assert path_of("05").name in python("-m", "lectures", "copy", "work").stdout
