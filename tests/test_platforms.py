"""`python -m lectures grade`, from a platform's download to its gradebook, and the sheet in between."""

import csv
import io
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from classroom.handins import archives
from classroom.handins.assignment import Assignment
from classroom.handins.read import Unreadable, code_cells
from classroom.publish.editions import edition_of
from classroom.publish.masters import file_bytes
from lectures import exercises, for_students, notebooks

from .handins import CORRECT, edited
from .notebooks import path_of
from .test_classroom import notebook, write

RIGHT, WRONG = notebook(CORRECT), notebook(edited("sigma**2", "sigma"))
RELEASED = Path(__file__).with_name("released")


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def table(path, delimiter=","):
    return list(csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")), delimiter=delimiter))


@pytest.fixture
def grade(tmp_path):
    def run(*arguments, download=None, package="lectures", status=0):
        if download:
            (tmp_path / "download.zip").write_bytes(zipped(download))
        command = [sys.executable, "-m", package, "grade", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == status, result.stderr
        return result.stdout + result.stderr

    return run


def marks(path, *columns):
    header, *rows = table(path)
    return {row[0]: tuple(row[header.index(column)] for column in columns) for row in rows}


def test_canvas(grade, tmp_path):
    download = {
        "doejane_11_900_hw.ipynb": WRONG,
        "doejane_LATE_11_1000_hw-1.ipynb": notebook(
            "import helper", CORRECT.replace("**2", "**helper.POWER")
        ),
        "doejane_LATE_11_1001_helper-1.py": "POWER = 2",
        "roeben_12_902_work.zip": zipped(
            {"a/inner.zip": zipped({"notes.ipynb": notebook("1"), "x.ipynb": WRONG})}
        ),
        "poecy_13_903_report.pdf": "%PDF-1.7",
        "leedi_14_904_hw.ipynb": RIGHT,
        "LATE_anon_99_905_hw.ipynb": RIGHT,
    }
    export = "Student;ID;Section;Essay (7);Cup (8);Final Score\nPoints Possible;;;5,00;10,00;\n"
    export += "Doe, Jane;11;A;4,5;;\nRoe, Ben;12;A;;;\nPoe, Cy;13;A;;;\nLee, Di;14;A;;EX;\nNg, Ed;15;A;;;\n"
    write(tmp_path, {"export.csv": export})
    assert "Essay (7); Cup (8)" in grade(
        "download.zip", "--gradebook", "export.csv", download=download, status=2
    )
    said = grade(
        "download.zip", "--csv", "m.csv", "--gradebook", "export.csv", "--column", "cup", "--feedback", "out"
    )
    assert marks(tmp_path / "m.csv", "score", "late", "file") == {
        "anon": ("3", "yes", "LATE_anon_99_905_hw.ipynb"),
        "doejane": ("3", "yes", "doejane_LATE_11_1000_hw-1.ipynb"),
        "leedi": ("3", "no", "leedi_14_904_hw.ipynb"),
        "poecy": ("0", "no", "poecy_13_903_report.pdf"),
        "roeben": ("1", "no", "roeben_12_902_work.zip/a/inner.zip/x.ipynb"),
    }
    filled = export.replace("4,5;;", "4,5;10,00;").replace("12;A;;;", "12;A;;3,33;")
    assert (tmp_path / "export-filled.csv").read_text() == filled and (
        tmp_path / "export.csv"
    ).read_text() == export
    assert "Sent nothing: Ng, Ed" in said and "leedi (EX, graded 10)" in said and "matches: anon" in said
    assert "σ for σ²" in (tmp_path / "out/roeben_12.txt").read_text(encoding="utf-8")
    assert "It is a PDF" in (tmp_path / "out/poecy_13.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("header", "who", "joint"),
    [
        (
            "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments",
            "Participant ",
            "_/",
        ),
        (
            "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert,Feedback",
            "Teilnehmer/in",
            "_",
        ),
    ],
)
def test_moodle(grade, tmp_path, header, who, joint):
    download = {
        f"Zoë Li_{id}_assignsubmission_file{joint}hw.ipynb": text for id, text in [(7, RIGHT), (8, WRONG)]
    }
    write(tmp_path, {"w.csv": "\n".join([header, *(f"{who}{id},Zoë Li,x,,100.00,-," for id in [8, 7, 9])])})
    grade("download.zip", "--gradebook", "w.csv", download=download)
    rows = table(tmp_path / "w-filled.csv")
    assert [row[3] for row in rows[1:]] == ["33.33", "100.00", ""]
    assert ("σ for σ²" in rows[1][6]) == header.startswith("Identifier")


def test_blackboard(grade, tmp_path):
    download = {
        "Cup_1_a_lee_attempt_2027-03-02-09-00-00_hw.ipynb": RIGHT,
        "Cup_1_a_lee_attempt_2027-03-01-09-00-00_hw.ipynb": WRONG,
        "Cup_1_a_lee_attempt_2027-03-01-09-00-00.txt": "receipt",
        "Cup_1_b_lee_attempt_2027-03-01-09-00-00_hw.ipynb": WRONG,
    }
    grade("download.zip", "--csv", "m.csv", download=download)
    assert marks(tmp_path / "m.csv", "score") == {"a_lee": ("3",), "b_lee": ("1",)}


@pytest.mark.parametrize("package", ["lectures", "throw_sim"])
def test_all_the_notebooks_or_the_whole_folder_get_one_row(grade, tmp_path, package):
    blanks = {path.name: file_bytes(edition_of(path, "student")).decode() for path in notebooks()}
    answered = blanks | {"04_cup_throw.ipynb": (RELEASED / "handin_v1.ipynb").read_text(encoding="utf-8")}
    write(tmp_path / "class/ana", answered)
    write(tmp_path / "class/ben", {name: data.decode() for name, data in for_students.files([3, 4]).items()})
    write(tmp_path / "class/ben/lectures", blanks)
    write(tmp_path / "class/ben/work", answered)
    for path, count in [("class", 2), ("class/ana", 2), ("class/ben", 2)]:
        grade(path, "--csv", "m.csv", package=package)
        assert list(marks(tmp_path / "m.csv", "score").values()) == [("3",)] * count


@pytest.mark.parametrize("package", ["lectures", "throw_sim"])
def test_a_released_sheet_survives_a_spreadsheet_and_a_regrade(grade, tmp_path, package):
    header, zoe, ana = table(RELEASED / "sheet_v1.csv")
    rows = [
        ["Week 4"],
        ["notes", *header],
        ["=1+1", *zoe, "no heading"],
        [],
        ["two\nlines", ana[0], "0", *ana[2:]],
    ]
    with (tmp_path / "m.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    (tmp_path / "class/ana").mkdir(parents=True)
    shutil.copy(RELEASED / "handin_v1.ipynb", tmp_path / "class/ana/04_cup_throw.ipynb")
    for _ in range(2):
        grade("class/ana/04_cup_throw.ipynb", "--csv", "m.csv", package=package)
    rows[4][2] = "3"
    assert [now[: len(then)] for now, then in zip(table(tmp_path / "m.csv", ";"), rows, strict=True)] == rows


@pytest.mark.parametrize("content", [b"name,phone\nana,1\n", "file,score\nZoë,1".encode("cp1252")])
def test_a_file_that_cannot_be_read_as_a_sheet_is_left_alone(grade, tmp_path, content):
    (tmp_path / "m.csv").write_bytes(content)
    assert "m.csv is not" in grade("download.zip", "--csv", "m.csv", download={"a.py": CORRECT}, status=2)
    assert (tmp_path / "m.csv").read_bytes() == content


def test_archives_stay_in_the_scratch_folder_and_within_their_limits(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"../up.py": "x", "..\\back.py": "x", "big": "0" * 2 * 10**6}))
    (scratch := tmp_path / "scratch").mkdir()
    for limits in [(1, 10), (10, 2)]:
        with pytest.raises(Unreadable, match="limit"):
            archives.unpack(tmp_path / "a.zip", scratch, limits)
    folder = archives.unpack(tmp_path / "a.zip", scratch, (10, 10))
    assert {path.parent for path in tmp_path.rglob("*.py")} == {folder}


def test_every_exercise_is_marked_without_its_lecture_s_demonstrations(grade, tmp_path):
    for name in exercises.names():
        assignment = Assignment(f"lectures.exercises.{name}")
        assignment.master = path_of(f"{assignment.exercise.lecture:02}")
        cells = code_cells(assignment.master)
        last = max(n for n, cell in enumerate(cells) if assignment.calls_check(cell))
        spared = assignment.spared(cells[: last + 1])
        assert all(
            n in spared
            for n in range(last)
            if re.search(r"^\S.*\b(race|throw)\(", cells[n], re.M) and "def " not in cells[n]
        )
    write(tmp_path / "class/ana", {path.name: path.read_text(encoding="utf-8") for path in notebooks()})
    grade("class", "--csv", "m.csv")
    assert marks(tmp_path / "m.csv", "score", "out of", "ppo") == {"ana": ("11", "11", "3")}


def test_a_helper_that_holds_an_answer_is_imported_and_not_graded(grade, tmp_path):
    imports, gradient, *rest = CORRECT.split("\n\n\n")
    download = {
        "week/ana_11_501_hw.ipynb": notebook(imports, "from mine import policy_gradient", *rest),
        "week/ana_11_502_mine.py": gradient,
        "week/ben_12_503_hw.ipynb": notebook(
            "from absent import tool", CORRECT.replace("def rein", "tool()\ndef rein")
        ),
    }
    write(tmp_path / "downloads", download)
    assert "ben: The grading machine has no module absent" in grade("downloads", "--csv", "m.csv")
    assert marks(tmp_path / "m.csv", "score") == {"ana": ("3",), "ben": ("1",)}


def test_a_regrade_keeps_what_the_lecturer_typed(grade, tmp_path):
    write(tmp_path / "class", {"hw_4_301_amy.ipynb": RIGHT, "hw_4_302_bob.ipynb": WRONG, "pat.pdf": "%PDF"})
    write(tmp_path, {"m.csv": "student,score,late,note\nhw_4_301_amy,1,excused,saw her\npat,2.5,,by hand\n"})
    grade("class", "--csv", "m.csv")
    assert marks(tmp_path / "m.csv", "score", "late", "note") == {
        "hw_4_301_amy": ("3", "excused", "saw her"),
        "hw_4_302_bob": ("1", "", ""),
        "pat": ("2.5", "", "by hand"),
    }
