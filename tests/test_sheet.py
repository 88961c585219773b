"""One sheet serves a term, keeps what the lecturer typed, and opens from every earlier format."""

import csv
import shutil
from pathlib import Path

import pytest

from classroom.handins.sheet import Sheet, is_by_hand
from lectures import checks
from throw_sim import grade as cup

from .grading import RIGHT, WRONG, grade, marks, notebook, rows, save, table, write
from .notebooks import tagged

RELEASED = Path(__file__).with_name("released")


def test_a_term(tmp_path):
    sheet = tmp_path / "m.csv"

    def regrade(folder, files):
        write(tmp_path / folder, files)
        return grade(tmp_path, folder, "--csv", sheet, "--feedback", "out")

    regrade("four", {"007.ipynb": WRONG, "7.ipynb": WRONG, "ana.ipynb": WRONG, "ben.ipynb": WRONG})
    bond, seven, ana, ben = rows(sheet)
    bond |= {
        "student": "7",
        "score": "2.5",
        "late": "excused",
        "note": "appeal",
    }  # as a spreadsheet saves 007
    added = {"student": "cy", "exercise": "cup", "score": "2", "feedback": "with Ben"}
    save(sheet, [bond, seven, ana | {"score": "3"}, ben, added])
    before = rows(sheet)

    regrade("five", {"ana.ipynb": notebook(tagged("05", "exercise")[0].source)})
    assert [{title: row[title] for title in before[0]} for row in rows(sheet)[:5]] == before
    assert "Score: 1 of 1" in (tmp_path / "out/ana-n_step_target.txt").read_text(encoding="utf-8")
    assert "σ for σ²" in (tmp_path / "out/ana-cup.txt").read_text(encoding="utf-8")

    regrade("four", {"ana.ipynb": RIGHT, "ben.ipynb": RIGHT, "cy.ipynb": RIGHT})
    regrade("four", {"ana.ipynb": WRONG})
    assert [(row["student"], row["score"], row["graded"]) for row in rows(sheet)] == [
        ("7", "2.5", "1"),
        ("7", "1", "1"),
        ("ana", "3", "1"),
        ("ben", "3", "3"),
        ("cy", "2", "3"),
        ("ana", "1", "1"),
    ]
    bond, *_, cy, _ = rows(sheet)
    assert (bond["late"], bond["note"], cy["feedback"]) == ("excused", "appeal", "with Ben")
    assert "Score: 2.5 of 3" in (tmp_path / "out/007-cup.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("downloads", [["first", "second"], ["second", "first", "second"]])
def test_a_late_and_worse_resubmission(tmp_path, downloads):
    write(tmp_path, {"first/doe_11_900_hw.ipynb": RIGHT, "second/doe_LATE_11_950_hw-1.ipynb": WRONG})
    for download in downloads:
        said = grade(tmp_path, download, "--csv", "m.csv")
    assert marks(tmp_path / "m.csv", "score", "late", "file", "other marks") == {
        "doe": ("3", "no", "doe_11_900_hw.ipynb", "doe_LATE_11_950_hw-1.ipynb: 1 (late)")
    }
    assert "Late:\n  doe" in said


def test_a_file_that_cannot_be_run_takes_no_mark_away(tmp_path):
    write(tmp_path / "four", {"ana.ipynb": RIGHT, "ben.ipynb": WRONG})
    write(tmp_path / "next", {"ana.ipynb": notebook("1"), "ben.ipynb": RIGHT[:99]})
    for folder in ["four", "next"]:
        grade(tmp_path, folder, "--only", "4", "--csv", "m.csv")
    ana, ben = rows(tmp_path / "m.csv")
    assert (ana["score"], ana["look at"], ben["score"]) == ("3", "", "1") and "cut short" in ben["look at"]


def test_a_row_follows_its_student_and_serves_no_other(tmp_path):
    sheet = ["student,id,exercise,score,graded,file", "7,,cup,2.5,1,007.ipynb"]
    sheet += ["doejane,11,cup,2,1,doejane_11_900_hw.ipynb", "roe_12_901_hw,,cup,1,1,roe_12_901_hw.ipynb"]
    write(tmp_path, {"m.csv": "\n".join(sheet), "a/007.ipynb": WRONG, "a/7.ipynb": RIGHT})
    write(tmp_path / "b", {"smithjane_11_950_hw.ipynb": WRONG, "roe_12_901_hw.ipynb": RIGHT})
    grade(tmp_path, "a", "b", "--csv", "m.csv")
    assert [(row["student"], row["id"], row["score"]) for row in rows(tmp_path / "m.csv")] == [
        ("7", "", "2.5"),
        ("smithjane", "11", "2"),
        ("roe", "12", "3"),
        ("7", "", "3"),
    ]


def test_version_1_keeps_ids_that_the_lecturer_added(tmp_path):
    write(tmp_path, {"m.csv": "file,score,gradient,updates,landing,ID\nana/a.py,2.5,pass,fail,fail,s17"})
    (row,) = upgraded(tmp_path / "m.csv")
    assert [row[title] for title in ["student", "id", "score", "graded"]] == ["ana", "s17", "2.5", "1"]


def test_a_sheet_of_version_1_survives_a_spreadsheet_and_a_regrade(tmp_path):
    header, zoe, ana = table(RELEASED / "sheet_v1.csv")
    lines = [
        ["Week 4"],
        ["notes", *header],
        ["=1+1", *zoe, "no heading"],
        [],
        ["a\nb", ana[0], "0", *ana[2:]],
    ]
    with (tmp_path / "m.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows(lines)
    (tmp_path / "class/ana").mkdir(parents=True)
    shutil.copy(RELEASED / "handin_v1.ipynb", tmp_path / "class/ana/04_cup_throw.ipynb")
    for _ in range(2):
        grade(tmp_path, "class", "--csv", "m.csv")
    now = table(tmp_path / "m.csv", ";")
    assert [new[: len(old)] for new, old in zip(now, lines, strict=True)] == lines
    columns = [now[1].index(title) for title in ["student", "exercise", "graded", "by hand"]]
    assert [[line[column] for column in columns] for line in (now[2], now[4])] == [
        ["'=Zoë", "cup", "1", ""],
        ["ana", "cup", "3", "yes"],
    ]


def upgraded(path):
    sheet = Sheet(path, [cup, checks.check_n_step_target, checks.check_ppo])
    return sheet.table.rows


def test_a_sheet_of_version_2_gets_a_row_per_exercise():
    found = upgraded(RELEASED / "sheet_v2.csv")
    titles = ["student", "id", "exercise", "score", "out of", "file"]
    assert [[row[title] for title in titles] for row in found] == [
        ["doejane", "11", "cup", "3", "3", ""],
        ["doejane", "11", "n_step_target", "1", "1", "doejane_11_950_hw.ipynb"],
        ["poecy", "13", "cup", "0", "3", "poecy_13_902_hw.pdf"],
        ["roeben", "12", "cup", "1", "3", "roeben_12_901_hw.py"],
    ]
    assert not any(map(is_by_hand, found))
    assert found[2]["look at"] and "σ for σ²" in found[3]["feedback"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("2.5,3,1,,", [("cup", "2.5", True)]),
        ("2.5,3,2.5,,", [("cup", "2.5", True)]),
        ("0.5,1,3,0,", [("cup", "3", False), ("n_step_target", "0.5", True)]),
        ("4,4,3,1,", [("cup", "3", False), ("n_step_target", "1", False)]),
        ("2.5,3,1,,1", [("cup", "1", False), ("ppo", "1", False), ("", "2.5", True)]),
        ("3,1,3,0,", [("cup", "3", False), ("n_step_target", "0", False), ("", "3", True)]),
        ("2,,,,", [("", "2", True)]),
    ],
)
def test_a_score_typed_into_version_2_stays_the_lecturer_s(tmp_path, cells, expected):
    write(tmp_path, {"m.csv": f"student,score,out of,cup,n_step_target,ppo,note\nana,{cells},mine\n"})
    found = upgraded(tmp_path / "m.csv")
    assert [(row["exercise"], row["score"], is_by_hand(row)) for row in found] == expected
    assert {row["note"] for row in found} == {"mine"}


@pytest.mark.parametrize("content", [b"name,phone\nana,1\n", "file,score\nZoë,1".encode("cp1252")])
def test_a_file_that_cannot_be_read_as_a_sheet_is_left_alone(tmp_path, content):
    write(tmp_path, {"m.csv": content, "a.ipynb": RIGHT})
    assert "m.csv is not" in grade(tmp_path, "a.ipynb", "--csv", "m.csv", status=2)
    assert (tmp_path / "m.csv").read_bytes() == content
