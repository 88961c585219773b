"""One sheet serves a term, keeps what the lecturer typed, and opens from every earlier format."""

import csv
import itertools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classroom.handins.sheet import Sheet, is_by_hand
from lectures import checks
from tests.helpers.grading import RIGHT, WRONG, grade, marks, notebook, rows, save, table, write
from tests.helpers.handins import CORRECT
from tests.helpers.notebooks import ROOT, tagged
from throw_sim import grade as cup

RELEASED = ROOT / "tests/released"
EXERCISES = [cup, checks.check_n_step_target, checks.check_ppo]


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


def graded_onto(folder, lines, files, *arguments):
    write(folder, {"m.csv": "\n".join(["student,id,exercise,score,graded,file", *lines])} | files)
    grade(folder, "in", "--csv", "m.csv", *arguments)
    return rows(folder / "m.csv")


def test_a_row_follows_its_file_and_serves_no_other_student(tmp_path):
    found = graded_onto(tmp_path, ["7,,cup,2.5,1,007.ipynb"], {"in/007.ipynb": WRONG, "in/7.ipynb": RIGHT})
    assert [(row["file"], row["score"], row["look at"]) for row in found] == [
        ("007.ipynb", "2.5", ""),
        ("7.ipynb", "3", ""),
    ]


def test_a_namesake_gets_a_row_to_look_at_and_no_place_in_the_gradebook(tmp_path):
    lines = [f"doejane,{number},cup,1,1,doejane_{number}_900_hw.ipynb" for number in [11, 12]]
    export = 'Student,ID,Cup (8)\n"Doe, Jane",11,\n"Doe, Jane",12,'
    files = {"in/doejane.ipynb": RIGHT, "e.csv": export}
    *old, new = graded_onto(tmp_path, lines, files, "--gradebook", "e.csv")
    assert (
        [row["score"] for row in old] == ["1", "1"] and "(11)" in new["look at"] and "(12)" in new["look at"]
    )
    assert [line[2] for line in table(tmp_path / "e-filled.csv")[1:]] == ["1.00", "1.00"]
    grade(tmp_path, "in", "--csv", "m.csv")
    assert rows(tmp_path / "m.csv") == [*old, new]


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("12345,,cup,2,1,0012345.py", "0012345.ipynb"),
        ("Cy,,cup,2,1,cy.py", "cy.ipynb"),
        ("doejane,11,cup,2,1,doejane_11_900_hw.ipynb", "doejane.ipynb"),
        ("monday/ana,,cup,2,1,monday/ana.py", "ana.ipynb"),
        ("doejane,11,cup,2,1,doejane_11_900_hw.ipynb", "smithjane_11_950_hw.ipynb"),
    ],
)
def test_a_near_match_and_its_old_row_name_each_other(tmp_path, line, file):
    old, new = graded_onto(tmp_path, [line], {f"in/{file}": RIGHT})
    assert (old["score"], new["score"]) == ("2", "3")
    assert old["student"] in new["look at"] and new["student"] in old["other marks"]
    assert new["feedback"] == ""


def test_two_rows_with_one_name_leave_a_doubt(tmp_path):
    found = graded_onto(tmp_path, ["ana,,cup,1,1,a.py", "ana,,cup,2,2,b.py"], {"in/ana.ipynb": RIGHT})
    assert [(row["score"], bool(row["look at"])) for row in found] == [
        ("1", False),
        ("2", False),
        ("3", True),
    ]


def test_namesakes_from_two_folders_keep_their_rows_when_graded_alone(tmp_path):
    write(tmp_path, {"monday/ana.ipynb": WRONG, "tuesday/ana.ipynb": WRONG})
    grade(tmp_path, "monday", "tuesday", "--csv", "m.csv")
    write(tmp_path, {"tuesday/ana.py": CORRECT})
    grade(tmp_path, "tuesday", "--csv", "m.csv")
    assert marks(tmp_path / "m.csv", "score", "look at") == {
        "monday/ana": ("1", ""),
        "tuesday/ana": ("3", ""),
    }


def test_a_run_waits_while_another_has_the_sheet_and_loses_none_of_its_rows(tmp_path):
    write(tmp_path, {"ben.ipynb": RIGHT})
    program = "from filelock import FileLock as Lock\nacquire = Lock.acquire\n"
    program += "Lock.acquire = lambda self: print('at the lock', flush=True) or acquire(self)\n"
    program += "from lectures.__main__ import main\nmain()"
    command = [sys.executable, "-c", program, "grade", "ben.ipynb", "--csv", "m.csv"]
    with Sheet(tmp_path / "m.csv", [cup]).lock:
        other = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE)
        assert any(b"at the lock" in line for line in other.stdout)
        with pytest.raises(subprocess.TimeoutExpired):
            other.wait(0.5)
        write(tmp_path, {"m.csv": "student,exercise,score,graded\nana,cup,2,2"})
    other.communicate()
    assert marks(tmp_path / "m.csv", "score") == {"ana": ("2",), "ben": ("3",)}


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
    return Sheet(path, EXERCISES).table.rows


def test_a_sheet_of_version_2_gets_a_row_per_exercise():
    found = upgraded(RELEASED / "sheet_v2.csv")
    titles = ["student", "id", "exercise", "score", "out of", "file"]
    assert [[row[title] for title in titles] for row in found] == [
        ["doejane", "11", "cup", "3", "3", ""],
        ["doejane", "11", "n_step_target", "1", "1", ""],
        ["poecy", "13", "cup", "0", "3", "poecy_13_902_hw.pdf"],
        ["roeben", "12", "cup", "1", "3", "roeben_12_901_hw.py"],
    ]
    assert not any(map(is_by_hand, found)) and found[0]["old file"] == "doejane_11_950_hw.ipynb"
    assert found[2]["look at"] and "σ for σ²" in found[3]["feedback"]


@pytest.mark.parametrize(
    ("cells", "expected", "asked"),
    [
        ("2.5,3,1,,", [("cup", "2.5", True)], False),
        ("2.5,3,2.5,,", [("cup", "2.5", True)], False),
        ("3,3,3,,0", [("cup", "3", False), ("ppo", "0", False)], True),
        ("0.5,1,3,0,", [("cup", "3", False), ("n_step_target", "0", False)], True),
        ("2,,,,", [("", "2", True)], False),
    ],
)
def test_a_score_typed_into_version_2_stays_or_is_asked_about(tmp_path, cells, expected, asked):
    write(tmp_path, {"m.csv": f"student,score,out of,cup,n_step_target,ppo,note\nana,{cells},mine\n"})
    found = upgraded(tmp_path / "m.csv")
    assert [(row["exercise"], row["score"], is_by_hand(row)) for row in found] == expected
    assert {(row["note"], row["look at"].endswith("?")) for row in found} == {("mine", asked)}


MARK = st.sampled_from(["", "0", "1", "3", "2.5", "ill"])
VERDICT = st.sampled_from(["pass", "fail", "pass", "fail", "appeal"])
OLD_FORMATS = [
    {"score": MARK, "gradient": VERDICT, "updates": VERDICT, "landing": VERDICT},
    {
        "student": st.just("ana"),
        "score": MARK,
        "out of": MARK,
        "cup": st.just("3"),
        "ppo": MARK,
        "late": MARK,
    },
    {"student": st.just("ana"), "score": MARK, "cup": st.just("1"), "n_step_target": MARK},
]
OWN_TITLES = ["Exercise", "Graded", "look at", "loss", "old score", "old cup", "notes"]


@settings(max_examples=300)
@given(st.sampled_from(OLD_FORMATS), st.sets(st.sampled_from(OWN_TITLES)), st.data())
def test_an_upgrade_keeps_the_file_and_every_cell_and_lists_every_score_in_doubt(old_format, own, data):
    columns = old_format | dict.fromkeys([*sorted(own), "feedback"], MARK)
    drawn = data.draw(st.lists(st.fixed_dictionaries(columns), min_size=1, max_size=3))
    old = [{"file": f"{n}.ipynb", **cells, "which": str(n)} for n, cells in enumerate(drawn)]
    with tempfile.TemporaryDirectory() as folder:
        save(path := Path(folder, "m.csv"), old)
        before = path.read_bytes()
        said = "\n".join(Sheet(path, EXERCISES).save())
        assert Path(folder, "m-old.csv").read_bytes() == before
        new, saved = rows(path), path.read_bytes()
        assert Sheet(path, EXERCISES).save() == [f"Written: {path}"] and path.read_bytes() == saved
    for was in old:
        now = [row for row in new if row["which"] == was["which"]]
        assert now
        for row, (title, cell) in itertools.product(now, was.items()):
            assert not cell or cell in [row.get("old " * times + title) for times in range(3)]
        if was["score"] and [row["graded"] for row in now] != [was["score"]]:
            assert f"score, {was['score']}," in said or f"score {was['score']} " in said
        for title in own:  # no column of the lecturer's is one that the grader writes in
            assert title in ["old score", "old cup", "notes", "loss"] or f"old {title}" in now[0]


def test_a_sheet_of_version_3_opens_unchanged(tmp_path):
    shutil.copy(RELEASED / "sheet_v3.csv", path := tmp_path / "m.csv")
    assert Sheet(path, EXERCISES).save() == [f"Written: {path}"]
    assert table(path) == table(RELEASED / "sheet_v3.csv")


@pytest.mark.parametrize("content", [b"name,phone\nana,1\n", "file,score\nZoë,1".encode("cp1252")])
def test_a_file_that_cannot_be_read_as_a_sheet_is_left_alone(tmp_path, content):
    write(tmp_path, {"m.csv": content, "a.ipynb": RIGHT})
    assert "m.csv is not" in grade(tmp_path, "a.ipynb", "--csv", "m.csv", status=2)
    assert (tmp_path / "m.csv").read_bytes() == content
