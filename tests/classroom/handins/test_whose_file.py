"""Each top-level entry is a student, their best file counts, and nobody's files touch another's row."""

import random
import re

import pytest

from classroom.handins.assignment import Assignment, bare_code, calls_check
from classroom.handins.demonstrations import spared
from classroom.handins.listing import Room, unpacked
from classroom.handins.read import Unreadable, code_sources, handed_sources
from classroom.publish.copies import stamped
from classroom.publish.editions import edition_of
from classroom.publish.masters import file_bytes
from lectures import checks, notebooks
from tests.helpers.grading import RIGHT, WRONG, grade, marks, notebook, rows, write, zipped
from tests.helpers.handins import CORRECT, edited
from tests.helpers.notebooks import ROOT, path_of, tagged
from throw_sim import rl

LECTURES = {int(path.name[:2]): path for path in notebooks()}
IMPORTS, GRADIENT, LOOP, TRAIN = CORRECT.split("\n\n\n")
PASS_AT_K = notebook("import numpy as np", tagged("09", "exercise")[0].source)
NAMED = [exercise.name for name in dir(checks) if (exercise := getattr(checks, name)).lecture in LECTURES]

# What a student may send, and the scores that it earns.
PARCELS = [
    ({"hw.ipynb": RIGHT}, {"cup": "3"}),
    ({"a.ipynb": WRONG, "b.ipynb": RIGHT, "c.ipynb": WRONG}, {"cup": "3"}),
    ({"hw.py": edited("sigma**2", "sigma"), "k.ipynb": PASS_AT_K}, {"cup": "1", "pass_at_k": "1"}),
    ({"hw.ipynb": notebook(IMPORTS, "from mine import *", LOOP, TRAIN), "mine.py": GRADIENT}, {"cup": "3"}),
    ({"hw.ipynb": notebook("import mine", CORRECT.replace("**2", "**mine.TWO"))}, {"cup": "1"}),
    ({"mine.py": "TWO = 2"}, {"": "0"}),
    ({"k.ipynb": PASS_AT_K}, {"pass_at_k": "1"}),
    ({"essay.pdf": "%PDF"}, {"": "0"}),
    ({"hw.ipynb": RIGHT[:99]}, {"": "0"}),
    ({"hw.zip": zipped({"hw.ipynb": RIGHT})[:-30]}, {"": "0"}),
    ({"hw.zip": zipped({"d/" * 600 + "hw.ipynb": RIGHT})}, {"": "0"}),
    ({"hw.zip": zipped([("hw.ipynb", RIGHT), ("hw.ipynb", WRONG), ("x" * 999, "")])}, {"cup": "3"}),
    (
        {"hw.ipynb": notebook("import os; os.kill(os.getpid(), 9)", "+".join("1" * 9999), CORRECT)},
        {"cup": "3"},
    ),
    ({"all.zip": zipped({"throw_sim/a.py": CORRECT, "lectures/04.ipynb": WRONG})}, {"cup": "1"}),
]
NAMES = ["007", "7", "ana", "Ana B", "zoë", "CS_285_05_x", "a_1_2_b", "j.doe", "mine", "work", "x (2)", "李"]
LAYOUTS = {
    "plain": lambda name, number, file: (name, f"{name}/{file}"),
    "Canvas": lambda name, number, file: (f"s{number}", f"s{number}_{number}_{number}{ord(file[0])}_{file}"),
    "Moodle": lambda name, number, file: (f"S {number}", f"S {number}_{number}_assignsubmission_file/{file}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_student_has_a_row_and_no_row_depends_on_another(tmp_path, layout):
    rng = random.Random(layout)
    sent, expected = {}, {}
    for number, (name, parcel) in enumerate(zip(NAMES, rng.sample(PARCELS, len(NAMES)), strict=True), 1):
        for file, content in parcel[0].items():
            student, entry = LAYOUTS[layout](name, number, file)
            sent.setdefault(student, {})[entry] = content
        expected |= {(student, exercise): score for exercise, score in parcel[1].items()}

    def sheet_of(students, name):
        write(tmp_path, {"in.zip": zipped([pair for student in students for pair in sent[student].items()])})
        grade(tmp_path, "in.zip", "--csv", name)
        filled = [{title: cell for title, cell in row.items() if cell} for row in rows(tmp_path / name)]
        return {(row["student"], row.get("exercise", "")): row for row in filled}

    whole = sheet_of(sent, "whole.csv")
    assert {key: row["score"] for key, row in whole.items()} == expected
    some = rng.sample(list(sent), 4)
    assert sheet_of(some, "some.csv") == {key: row for key, row in whole.items() if key[0] in some}


def test_a_half_finished_exercise_beside_blank_originals(tmp_path):
    blanks = {path.name: file_bytes(edition_of(path, "student")) for path in notebooks()}
    second_only = notebook("import torch", tagged("08", "exercise")[1].source)
    write(tmp_path / "class/ana", {"mine.ipynb": second_only} | blanks)
    write(tmp_path / "class/ben", {"mine.ipynb": notebook(IMPORTS, GRADIENT)} | blanks)
    write(tmp_path / "class/cy", {"mine.ipynb": (ROOT / "tests/released/handin_v1.ipynb").read_bytes()})
    write(tmp_path / "class/throw_sim", {"rl.py": CORRECT})
    grade(tmp_path, "class", "--only", "4", "8", "--csv", "m.csv")
    assert [(row["student"], row["exercise"], row["score"]) for row in rows(tmp_path / "m.csv")] == [
        ("ana", "cup", "0"),
        ("ana", "ppo", "2"),
        ("ben", "cup", "1"),
        ("ben", "ppo", "0"),
        ("cy", "cup", "3" if rl.BUDGET >= 300 else "2"),  # it spends 300 rollouts
        ("cy", "ppo", "0"),
    ]


def test_only_the_student_who_sent_another_lecture_is_flagged(tmp_path):
    write(tmp_path / "class", {"ana.ipynb": RIGHT, "ben.ipynb": RIGHT, "cy.ipynb": PASS_AT_K})
    assert re.findall("Worth a look.*", grade(tmp_path, "class")) == [
        "Worth a look, as they sent nothing for lecture 4: cy"
    ]
    grade(tmp_path, "class", "--only", "4", "--csv", "m.csv")
    assert marks(tmp_path / "m.csv", "look at") == {
        "ana": ("",),
        "ben": ("",),
        "cy": ("cy.ipynb was not run. It names the exercise of lecture 9.",),
    }


def test_a_zipped_folder_with_two_members_of_one_name(tmp_path):
    members = [("class/hw.ipynb", RIGHT), ("class/hw.ipynb", WRONG), ("class/ana/" + "d/" * 600 + "x.py", "")]
    write(tmp_path, {"in.zip": zipped(members)})
    grade(tmp_path, "in.zip", "--only", "4", "--csv", "m.csv")
    assert marks(tmp_path / "m.csv", "score") == {"ana": ("0",), "hw": ("3",), "hw (2)": ("1",)}


def test_a_zip_stays_in_the_scratch_folder_and_within_its_limits(tmp_path):
    write(tmp_path, {"a.zip": zipped({"../up.py": "x", "..\\back.py": "x", "big": "0" * 2 * 10**6})})
    (scratch := tmp_path / "scratch").mkdir()
    for limits in [(1, 10), (10, 2)]:
        with pytest.raises(Unreadable, match="limit"):
            unpacked(tmp_path / "a.zip", scratch, Room(*limits))
    files = unpacked(tmp_path / "a.zip", scratch, Room(10, 10))
    assert [file.label for file in files] == ["up.py", "back.py", "big"]
    assert {file.path.parent for file in files} == {scratch} and len(list(tmp_path.iterdir())) == 2


def up_to_the_check(name):
    assignment = Assignment(f"lectures.exercises.{name}", LECTURES)
    cells = code_sources(LECTURES[assignment.exercise.lecture])
    check = min(n for n, cell in enumerate(cells) if calls_check(assignment.exercise, cell))
    return cells[: check + 1], assignment.given


@pytest.mark.parametrize("name", NAMED)
def test_a_lecture_s_slow_demonstrations_are_spared(name):
    cells, given = up_to_the_check(name)
    slow = {n for n, cell in enumerate(cells) if re.search(r"^(?!def)\S.*\b(race|throw)\(", cell, re.M)}
    assert slow <= spared(cells, given), "An answer or its check reads a variable that an experiment sets."


@pytest.mark.parametrize("name", ["best_baseline", "cup", "clipped_share", "ppo", "pass_at_k"])
def test_demonstrations_are_spared_only_until_one_is_needed(name):
    cells, given = up_to_the_check(name)
    passed_over = "\n".join(cells[n] for n in sorted(spared(cells, given)))
    variable = re.search(r"^([a-z]\w*) = ", passed_over, re.M)[1]
    assert not spared([*cells, f"print({variable})"], given)


def test_every_lecture_gets_full_marks_and_an_answer_may_use_a_demonstration(tmp_path):
    write(tmp_path / "class/ana", {path.name: path.read_bytes() for path in notebooks()})
    lecture = path_of("04").read_text(encoding="utf-8")
    assert "len(mu)" in lecture
    write(tmp_path / "class", {"ben.ipynb": lecture.replace("len(mu)", "len(sample[0])")})
    grade(tmp_path, "class", "--csv", "m.csv")
    found = rows(tmp_path / "m.csv")
    assert len(found) == len(NAMED) + 1
    assert all(row["score"] == row["out of"] and not row["other marks"] for row in found)


def test_a_copy_s_own_record_names_demonstrations_that_have_changed_since(tmp_path):
    lecture = edition_of(path_of("04"), "student")
    lecture.cells[3].source = old = "rl.throw([1, 1, 1])"
    (tmp_path / "copy.ipynb").write_bytes(file_bytes(stamped(lecture)))
    assignment, cells = Assignment("lectures.exercises.cup", LECTURES), code_sources(tmp_path / "copy.ipynb")
    handed = assignment.bare_cells(handed_sources(tmp_path / "copy.ipynb"))
    assert cells.index(old) in spared(cells, assignment.given | handed) - spared(cells, assignment.given)
    assert handed_sources(ROOT / "tests/released/handin_v1.ipynb") == []


def test_a_comprehension_s_variable_is_no_global():
    demonstration = "seed = 1\nslow = [x for x in range(9)]"
    cells = [demonstration, "mine = [seed + x for seed in range(3) for x in range(2)]"]
    assert spared(cells, {bare_code(demonstration)}) == {0}
