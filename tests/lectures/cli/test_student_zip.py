"""What the students' zip holds, and how a new one arrives."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from classroom.publish.copies import bring_up_to_date
from classroom.publish.editions import edition_of
from lectures.cli import students_zip
from lectures.cli.unpacking import BUILT, take_in_new_zips
from tests.helpers.notebooks import ROOT, path_of
from tests.helpers.slow import one_quick
from tests.helpers.working_copies import as_colab, code, edit, load

EXPECTED = """
    Makefile README.md requirements.txt docs/comparing.md docs/policies.md docs/term_project.md
    classroom/__init__.py classroom/environment.py classroom/files.py
    classroom/publish/__init__.py classroom/publish/copies.py classroom/publish/masters.py
    classroom/publish/merging.py classroom/publish/correction_notes.py
    lectures/__init__.py lectures/__main__.py
    lectures/cli/__init__.py lectures/cli/command_line.py lectures/cli/for_students.py
    lectures/cli/unpacking.py
    lectures/originals/built.txt lectures/originals/04_cup_throw.ipynb colab/04_cup_throw.ipynb
    throw_sim/__init__.py throw_sim/animation.py throw_sim/flight.py throw_sim/jit.py
    throw_sim/physics.py throw_sim/pictures.py throw_sim/rl.py
"""
CHECKS = (
    "classroom/marking/",
    "lectures/exercises/",
    "throw_sim/exercise/",
    "lectures/callers",
    "lectures/checks",
)


@pytest.fixture(scope="module")
def zips(tmp_path_factory):
    """Of three weeks, each with one more lecture."""
    folder, masters = tmp_path_factory.mktemp("zips"), [path_of(number) for number in ["04", "05", "06"]]
    for week in range(3):
        students_zip.build_zip(folder / f"{week}.zip", masters[: week + 1])
    return sorted(folder.iterdir())


@pytest.fixture
def course(zips, tmp_path):
    shutil.unpack_archive(zips[0], tmp_path)
    return tmp_path / "policy-gradients"


def lectures(course, *arguments):
    """As a student runs it, but with this Python's packages."""
    command = [sys.executable, "-m", "lectures", *arguments]
    variables = os.environ | {"PYTHONPATH": str(course)}
    return subprocess.run(command, cwd=course, env=variables, capture_output=True, text=True)


def test_the_zip_holds_what_students_run_and_nothing_else(zips):
    with zipfile.ZipFile(zips[0]) as archive:
        names = {name.removeprefix("policy-gradients/") for name in archive.namelist()}
    checks = {name for name in names if name.startswith(CHECKS)}
    assert {name for name in checks if "exercises/" in name} == {
        f"{CHECKS[1]}__init__.py",
        f"{CHECKS[1]}cup.py",
    }
    assert {name for name in names - checks if not name.startswith("lectures/kit/")} == set(EXPECTED.split())


def test_students_have_lab_and_copy_even_where_old_tools_remain(course):
    for name in ["grading", "for_students", "lecturer", "cli/for_lecturers"]:
        (course / f"lectures/{name}.py").write_text("raise SystemExit('left by an old zip')")
    assert "{lab,copy}" in lectures(course, "--help").stdout
    assert "\nTARGETS = lab\n" in (course / "Makefile").read_text()
    assert "nbdime==" in (course / "requirements.txt").read_text()


def test_the_zip_s_own_code_merges_a_correction(course):
    assert "written" in lectures(course, "copy", "work").stdout
    with edit(mine := course / "work/04_cup_throw.ipynb") as notebook:
        notebook.cells[1].source += "\nimport scipy"
    with edit(course / "lectures/originals/04_cup_throw.ipynb") as notebook:
        notebook.cells[1].source = f"import math\n{notebook.cells[1].source}"
    assert "corrected" in lectures(course, "copy", "work").stdout
    assert code(load(mine))[0] == f"{notebook.cells[1].source}\nimport scipy"


def test_a_notebook_brought_back_from_colab_takes_corrections(course):
    with edit(mine := course / "colab/04_cup_throw.ipynb", as_colab) as notebook:
        notebook.cells[2].source += "\nimport scipy"
    lecture = edition_of(path_of("04"), "student")
    lecture.cells[0].source += "\n\nCorrected."
    assert bring_up_to_date(mine, lecture).startswith("corrected")
    assert code(load(mine)) == code(notebook) and len(load(mine).cells) == len(notebook.cells) + 1


@pytest.mark.parametrize("added", one_quick("policy-gradients-student (1)", "policy-gradients-student", ""))
def test_a_zip_unpacked_inside_the_course_arrives(zips, course, added):
    before = set(course.iterdir())
    shutil.unpack_archive(zips[1], course / added)
    assert path_of("05").name in lectures(course, "copy", "work").stdout
    assert set(course.iterdir()) == before | {course / "work"}


def test_the_newest_zip_wins_whatever_its_folder_is_called(zips, course):
    shutil.unpack_archive(zips[2], course / "a")
    shutil.unpack_archive(zips[1], course / "b")
    newest = (course / "a/policy-gradients" / BUILT).read_text()
    assert take_in_new_zips(course) and (course / BUILT).read_text() == newest
    assert not take_in_new_zips(course)


@pytest.mark.parametrize("reason", ["older", "work folder"])
def test_an_older_zip_and_one_that_was_worked_in_are_left_alone(zips, course, capsys, reason):
    shutil.unpack_archive(zips[1], course)
    if reason == "older":
        (course / "policy-gradients" / BUILT).unlink()  # as in the last release's zip
    else:
        (course / "policy-gradients/work").mkdir()
    before = set(course.rglob("*"))
    assert not take_in_new_zips(course) and set(course.rglob("*")) == before
    assert reason in capsys.readouterr().out


def test_a_zip_overwrites_no_work_of_the_first_release(zips, tmp_path):
    released = ROOT / "tests/released/handin_v1.ipynb"
    work = tmp_path / "policy-gradients/lectures/04_cup_throw.ipynb"
    work.parent.mkdir(parents=True)
    shutil.copy(released, work)
    shutil.unpack_archive(zips[0], tmp_path)
    assert lectures(work.parent.parent, "copy", "work").returncode == 0
    assert work.read_bytes() == released.read_bytes()
