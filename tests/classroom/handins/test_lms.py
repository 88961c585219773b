"""From a platform's download to its gradebook."""

import pytest

from classroom.handins.lms_names import Student, senders
from tests.helpers.grading import RIGHT, WRONG, grade, marks, notebook, rows, save, table, write, zipped
from tests.helpers.handins import CORRECT

MOODLE = "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments"


@pytest.mark.parametrize(
    ("entry", "student", "late"),
    [
        ("doejane_11_900_04_cup_throw.ipynb", Student("doejane", "11"), False),
        ("doejane_11_900_LATE_4_5_hw.ipynb", Student("doejane", "11"), False),
        ("müllerzoë_LATE_11_900_hw.ipynb", Student("müllerzoë", "11"), True),
        ("the_a_team_LATE_11_900_hw.ipynb", Student("the_a_team", "11"), True),
        ("LATE_anon_Ab3xY_900_hw.ipynb", Student("anon_Ab3xY", "Ab3xY"), True),
        ("doejane_11_text.html", Student("doejane", "11"), False),
    ],
)
def test_canvas_names(entry, student, late):
    taken_for, uploads = senders([entry, "roeben_12_901_hw.ipynb"])
    assert (taken_for, uploads[entry].student, uploads[entry].late) == ("a Canvas download", student, late)


@pytest.mark.parametrize(
    "entries",
    [
        ["CS_285_05_ana.ipynb", "CS_285_05_ben.ipynb", "CS_285_05_cat.ipynb"],
        ["cs_285_5_ana.py", "cs_285_5_ben.py"],
        ["hw_4_301_amy.ipynb", "hw_4_302_bob.ipynb"],
        ["hw_4_301_amy.zip", "homework_4_302_bob.zip", "hw_4_303_cat.ipynb"],
        ["ana_1_2_hw.ipynb", "ben.ipynb", "cy_3_assignsubmission_file/"],
        ["007.ipynb", "7.ipynb", "j.doe/", "j.roe.ipynb.txt"],
    ],
)
def test_names_that_fit_no_platform_as_a_whole_are_a_student_each(entries):
    taken_for, uploads = senders(entries)
    assert taken_for == "plain files"
    assert len({upload.student for upload in uploads.values()}) == len(entries)


def test_the_entry_that_spoils_a_download_is_named():
    assert senders(["a_1_2_hw.py", "b_3_4_hw.py", "notes.txt"])[0].endswith("named one notes.txt")


@pytest.mark.parametrize(
    "entries",
    [
        ["HW4_ann_lee_attempt_2027-03-02-09-00-00_hw.ipynb", "HW4_lee_attempt_2027-03-02-09-00-00_hw.ipynb"],
        ["group_1_55_901_hw.ipynb", "group_1_55_902_notes.pdf", "roeben_12_903_hw.ipynb"],
    ],
)
def test_who_sent_a_file_does_not_depend_on_the_other_files(entries):
    taken_for, uploads = senders(entries)
    assert "download" in taken_for
    assert all(senders([entry])[1][entry] == uploads[entry] for entry in entries)


def test_canvas(tmp_path):
    download = {
        "doejane_11_900_hw.ipynb": WRONG,
        "doejane_LATE_11_1000_hw-1.ipynb": notebook(
            "import helper", CORRECT.replace("**2", "**helper.POWER")
        ),
        "doejane_LATE_11_1001_helper-1.py": "POWER = 2",
        "roeben_12_902_work.zip": zipped(
            {"a/inner.zip": zipped({"n.ipynb": notebook("1"), "x.ipynb": WRONG})}
        ),
        "poecy_13_903_report.pdf": "%PDF-1.7",
        "leedi_14_904_hw.ipynb": RIGHT,
        "team_a_15_905_hw.ipynb": RIGHT,
    }
    export = "Student;ID;Section;Essay (7);Cup (8);Final Score\nPoints Possible;;;5,00;10,00;\n"
    export += "Doe, Jane;11;A;4,5;;\nBen Roe;12;A;;;\nPoe, Cy;13;A;;;\nLee, Di;14;A;;EX;\nNg, Ed;15;A;;;\n"
    write(tmp_path, {"export.csv": export, "download.zip": zipped(download)})
    assert "Essay (7); Cup (8)" in grade(tmp_path, "download.zip", "--gradebook", "export.csv", status=2)
    options = ["--csv", "m.csv", "--gradebook", "export.csv", "--column", "cup", "--feedback", "out"]
    said = grade(tmp_path, "download.zip", *options)
    assert marks(tmp_path / "m.csv", "score", "late", "file") == {
        "doejane": ("3", "yes", "doejane_LATE_11_1000_hw-1.ipynb"),
        "leedi": ("3", "no", "leedi_14_904_hw.ipynb"),
        "poecy": ("0", "no", "poecy_13_903_report.pdf"),
        "roeben": ("1", "no", "roeben_12_902_work.zip/a/inner.zip/x.ipynb"),
        "team_a": ("3", "no", "team_a_15_905_hw.ipynb"),
    }
    assert table(tmp_path / "export-filled.csv", ";") == [
        ["Student", "ID", "Section", "Cup (8)"],
        ["Points Possible", "", "", "10,00"],
        ["Doe, Jane", "11", "A", "10,00"],
        ["Ben Roe", "12", "A", "3,33"],
        ["Poe, Cy", "13", "A", ""],
        ["Lee, Di", "14", "A", "EX"],
        ["Ng, Ed", "15", "A", ""],
    ]
    assert (tmp_path / "export.csv").read_text() == export
    for words in [
        "a Canvas download",
        "sheet: Ng, Ed",
        "empty it in the export and run this again): Lee, Di (EX, not 10)",
        "id: team_a 15",
        "no exercise: Poe, Cy",
    ]:
        assert words in said
    assert "σ for σ²" in (tmp_path / "out/roeben_12-cup.txt").read_text(encoding="utf-8")
    assert "It is a PDF" in (tmp_path / "out/poecy_13-no-exercise.txt").read_text(encoding="utf-8")


def test_appeals_and_pairs_reach_the_gradebook_from_the_sheet_alone(tmp_path):
    export = "LastName,FirstName,ID,Cup (8)\nPoints Possible,,,3\nDoe,Jane,11,1.00\nRoe,Ben,12,\n"
    export += "Poe,Cy,13,\nLee,Di,14,\n"
    download = {
        "doejane_11_900_hw.ipynb": WRONG,
        "poecy_13_901_hw.pdf": "%PDF",
        "leedi_14_902_hw.ipynb": WRONG,
    }
    write(tmp_path, {"export.csv": export, "download.zip": zipped(download)})
    grade(tmp_path, "download.zip", "--only", "4", "--csv", "m.csv")
    jane, di, cy = rows(tmp_path / "m.csv")
    ben = {"student": "Ben Roe", "id": "12", "exercise": "4", "score": "2,5"}
    save(tmp_path / "m.csv", [jane | {"score": "2.5"}, di | {"score": "ill"}, cy | {"by hand": "yes"}, ben])
    said = grade(tmp_path, "--only", "4", "--csv", "m.csv", "--gradebook", "export.csv")
    assert [line[3] for line in table(tmp_path / "export-filled.csv")[2:]] == ["2.50", "2.50", "0.00", ""]
    assert "typed: Doe, Jane (was 1.00)" in said and "look at: Lee, Di" in said


@pytest.mark.parametrize(
    ("header", "who", "joint"),
    [
        (MOODLE, "Participant ", "_/"),
        ("ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Geändert,Feedback", "Teilnehmer/in", "_"),
    ],
)
def test_moodle_with_namesakes_and_a_team(tmp_path, header, who, joint):
    sent = {"Zoë Li_7": RIGHT, "Zoë Li_8": WRONG, "Team 1.1_12": RIGHT}
    download = {f"{name}_assignsubmission_file{joint}hw.ipynb": text for name, text in sent.items()}
    late = "Submitted for grading - 2 days late"
    people = [f"8,Zoë Li,{late},", "7,Zoë Li,Submitted for grading,", "9,Zoë Li,x,"]
    people += ["12,Al Ng,x,Team 11", "20,Bo Ng,x,Team_1.1", "21,Cy Ng,x,Team_1.1"]
    lines = [header, *(f"{who}{person},,100.00,-," for person in people)]
    write(tmp_path, {"w.csv": "\n".join(lines), "download.zip": zipped(download)})
    grade(tmp_path, "download.zip", "--gradebook", "w.csv", "--csv", "m.csv")
    filled = table(tmp_path / "w-filled.csv")
    assert [line[4] for line in filled[1:]] == ["33.33", "100.00", "", "", "100.00", "100.00"]
    assert ("σ for σ²" in filled[1][7]) == (header == MOODLE)
    assert {row["id"]: row["late"] for row in rows(tmp_path / "m.csv")} == {"12": "", "7": "no", "8": "yes"}


def test_blackboard(tmp_path):
    download = {
        "Cup 1_a_lee_attempt_2027-03-02-09-00-00_hw.ipynb": RIGHT,
        "Cup 1_a_lee_attempt_2027-03-01-09-00-00_hw.ipynb": RIGHT,
        "Cup 1_a_lee_attempt_2027-03-01-09-00-00.txt": "receipt",
        "Cup 1_b_lee_attempt_2027-03-01-09-00-00_hw.ipynb": WRONG,
    }
    write(tmp_path, {"download.zip": zipped(download)})
    grade(tmp_path, "download.zip", "--csv", "m.csv")
    assert marks(tmp_path / "m.csv", "score", "file") == {
        "a_lee": ("3", "Cup 1_a_lee_attempt_2027-03-02-09-00-00_hw.ipynb"),
        "b_lee": ("1", "Cup 1_b_lee_attempt_2027-03-01-09-00-00_hw.ipynb"),
    }


@pytest.mark.needs(5)
def test_a_sum_with_a_row_missing_or_misplaced_is_left_blank(tmp_path):
    sheet = ["student,id,exercise,score,graded", "a,1,cup,3,3", "a,1,5,1,1", "b,2,cup,3,3", "c,3,cup,1,1"]
    sheet += ["c,3,5,1,1", "c,3,Cup throw,3,", "d,4,cup,1,1", "d,4,cup,2,2", "d,4,5,25,"]
    export = "Student,ID,Both (8)\nPoints Possible,,8\nA,1,\nB,2,\nC,3,\nD,4,"
    write(tmp_path, {"m.csv": "\n".join(sheet), "e.csv": export})
    said = grade(tmp_path, "--only", "4", "5", "--csv", "m.csv", "--gradebook", "e.csv")
    assert [line[2] for line in table(tmp_path / "e-filled.csv")[2:]] == ["8.00", "", "", "54.00"]
    assert "no exercise: B; C" in said and "maximum: D (54)" in said


def filled(folder, export, status=0):
    write(folder, {"m.csv": "student,id,exercise,score,graded\nteam_a,11,cup,3,3", "e.csv": export})
    return grade(folder, "--only", "4", "--csv", "m.csv", "--gradebook", "e.csv", status=status)


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4], [0, 1, 3, 2, 4], [0, 1, 2, 4, 3]])
def test_canvas_gets_back_no_column_that_it_does_not_know(tmp_path, order):
    lines = [
        ["Student", "ID", "Section", "Group", "Cup (8)"],
        ["Points Possible", "", "", "", "10.00"],
        ["Al", "11", "A", "Team A", ""],
        ["Bo", "12", "A", '"1,2"', ""],
    ]
    filled(tmp_path, "\n".join(",".join(line[column] for column in order) for line in lines))
    header, _, al, _ = table(tmp_path / "e-filled.csv")
    assert (header, al) == (["Student", "ID", "Section", "Cup (8)"], ["Al", "11", "A", "10.00"])


@pytest.mark.parametrize("points", ["1,000.00", "1.000,00", "1,000", "10 points"])
def test_points_that_cannot_be_read_are_refused(tmp_path, points):
    assert points in filled(tmp_path, f'Student,ID,Cup (8)\nPoints Possible,,"{points}"\nAl,11,', status=2)
    assert not (tmp_path / "e-filled.csv").exists()
