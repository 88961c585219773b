"""Corrections reach working copies, and never cost anyone their work."""

import copy
import json
import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from classroom.publish.copies import bring_up_to_date, stamped
from classroom.publish.editions import BLANKS, edition_of
from lectures import notebooks
from lectures.cli import for_lecturers, for_students
from tests.helpers.notebooks import ROOT, path_of, tagged
from tests.helpers.working_copies import SAVERS, code, corrections, edit, load, shown

RELEASED = ROOT / "tests/released/copies_c70a23a"
GRADIENT, LOOP = (cell.source for cell in tagged("04", "exercise"))
STUB = "not written yet"


@pytest.fixture
def lecture():
    return edition_of(path_of("04"), "student")


@pytest.fixture
def path(tmp_path, lecture):
    path = tmp_path / path_of("04").name
    bring_up_to_date(path, lecture)
    return path


def cell_with(notebook, text):
    return next(cell for cell in notebook.cells if cell.cell_type == "code" and text in cell.source)


def changed(notebook, old, new):
    notebook = copy.deepcopy(notebook)
    cell = cell_with(notebook, old)
    cell.source = cell.source.replace(old, new, 1)
    return notebook


def answer(path, save=SAVERS[0]):
    with edit(path, save) as notebook:
        cell_with(notebook, "def policy_gradient").source = GRADIENT
        cell_with(notebook, "def reinforce").source = LOOP


def kept(path):
    return [file.read_bytes() for file in sorted(path.parent.glob("earlier/*"))]


def test_a_copy_that_was_only_run_is_refreshed(path, lecture):
    with edit(path) as notebook:
        cell_with(notebook, "import numpy").outputs.append(new_output("stream", text="1"))
        notebook.cells.append(new_code_cell(""))
    before = path.read_bytes()
    assert bring_up_to_date(path, lecture) == "" and path.read_bytes() == before
    corrected = changed(lecture, "import numpy", "import math\nimport numpy")
    assert bring_up_to_date(path, corrected).startswith("refreshed")
    assert list(path.parent.iterdir()) == [path] and load(path).cells == stamped(corrected).cells


@pytest.mark.parametrize("save", SAVERS)
def test_a_correction_arrives_beside_the_answers(path, lecture, save):
    with edit(path) as notebook:
        cell_with(notebook, "def train").outputs.append(new_output("stream", text="my output"))
        cell_with(notebook, "import numpy").source += "\nimport scipy  # mine"
        cell_with(notebook, "import numpy").metadata.slideshow = {"slide_type": "skip"}
    answer(path, save)
    before = path.read_bytes()
    corrected = changed(lecture, "import numpy", "import math\nimport numpy")
    assert bring_up_to_date(path, corrected).startswith("corrected")

    notebook = load(path)
    imports = cell_with(notebook, "import numpy")
    assert imports.source == cell_with(corrected, "import numpy").source + "\nimport scipy  # mine"
    assert imports.metadata.slideshow == {"slide_type": "skip"}
    assert GRADIENT in code(notebook) and LOOP in code(notebook)
    assert cell_with(notebook, "def train").outputs[0].text == "my output"
    assert len(notebook.cells) == len(lecture.cells) + 1 and "+import math" in notebook.cells[0].source
    assert kept(path) == [before] and bring_up_to_date(path, corrected) == ""


@pytest.mark.parametrize("save", SAVERS)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def reinforce(theta0", "def reinforce(start"),
        ("def reinforce(", "def learn("),
        ('rng):\n    """', 'rng):\n    """Corrected. '),
    ],
)
def test_a_corrected_exercise_is_shown_above_the_answer(path, lecture, save, old, new):
    answer(path, save)
    before = code(load(path))
    assert "(1 in all)" in bring_up_to_date(path, changed(lecture, old, new))
    notebook = load(path)
    (note,) = corrections(notebook)
    assert code(notebook) == before and new.split("\n")[-1] in note.source
    assert notebook.cells[notebook.cells.index(note) + 1].source == LOOP


@pytest.mark.parametrize("save", SAVERS)
@pytest.mark.parametrize("correction", ["elsewhere", "reworded", "moved", "joined to another cell"])
def test_no_blank_comes_back_under_two_answers_in_one_cell(path, lecture, save, correction):
    with edit(path, save) as notebook:
        notebook.cells.remove(cell_with(notebook, "def reinforce"))
        cell_with(notebook, "def policy_gradient").source = f"{GRADIENT}\n\n\n{LOOP}"
    blank = cell_with(lecture, "def reinforce")
    if correction == "elsewhere":
        lecture.cells[0].source += "\n\nCorrected."
    elif correction == "reworded":
        blank.source += "  # corrected"
    else:
        lecture.cells.remove(blank)
        if correction == "moved":
            lecture.cells.append(blank)
        else:
            cell_with(lecture, "def train").source += f"\n\n\n{blank.source}"
    bring_up_to_date(path, lecture)
    notebook = load(path)
    assert f"{GRADIENT}\n\n\n{LOOP}" in code(notebook) and STUB not in "".join(code(notebook))
    assert len(corrections(notebook)) == (correction != "elsewhere")


@pytest.mark.parametrize("how", ["line endings", "place"])
def test_a_cell_s_line_endings_and_place_are_no_edit(path, lecture, how):
    answer(path)
    with edit(path) as notebook:
        if how == "place":
            notebook.cells.remove(train := cell_with(notebook, "def train"))
            notebook.cells.insert(2, train)
        else:
            for cell in notebook.cells:
                cell.source = cell.source.replace("\n", "\r\n")
    place = notebook.cells.index(cell_with(notebook, "def train"))
    bring_up_to_date(path, changed(lecture, "sigma=0.3", "sigma=0.25"))
    _, *cells = load(path).cells
    assert "sigma=0.25" in cells[place].source and len(cells) == len(lecture.cells)


@pytest.mark.parametrize(
    "binding", ["policy_gradient = mine", "from mine import *", "if True:\n    def policy_gradient(): ..."]
)
def test_no_moved_blank_overrides_an_answer_however_it_is_bound(path, lecture, binding):
    with edit(path) as notebook:
        place = notebook.cells.index(cell_with(notebook, "def policy_gradient"))
        notebook.cells.insert(place + 1, new_code_cell(binding))
    lecture.cells.remove(blank := cell_with(lecture, "def policy_gradient"))
    lecture.cells.insert(place + 6, blank)
    bring_up_to_date(path, lecture)
    assert code(load(path)) == code(notebook) and "could hide your answer" in shown(load(path))


def test_a_given_function_can_move_out_of_an_edited_cell(path, lecture):
    given = "def given():\n    return 1"
    lecture.cells.append(new_code_cell(f"A = 1\nB = 2\nC = 3\nD = 4\n{given}"))
    bring_up_to_date(path, lecture)
    with edit(path) as notebook:
        notebook.cells[-1].source = notebook.cells[-1].source.replace("A = 1", "A = 9")
    lecture.cells[-1].source = "A = 1\nB = 2\nC = 3\nD = 4"
    lecture.cells.insert(2, new_code_cell(given))
    bring_up_to_date(path, lecture)
    assert given in code(load(path)) and code(load(path))[-1] == "A = 9\nB = 2\nC = 3\nD = 4"


def test_a_new_exercise_arrives_ready_to_fill_in(path, lecture):
    answer(path)
    blank = cell_with(lecture, "def reinforce").source.replace("reinforce", "another")
    lecture.cells.append(new_code_cell(blank))
    bring_up_to_date(path, lecture)
    assert code(load(path))[-1] == blank


@pytest.mark.parametrize("number", [p.name[:2] for p in notebooks() if b"BEGIN LIVE" in p.read_bytes()])
def test_typed_live_gaps_stay_filled_when_their_blank_is_reworded(tmp_path, number):
    lecture, path = edition_of(path_of(number), "live"), tmp_path / "live.ipynb"
    bring_up_to_date(path, lecture)
    with edit(path) as notebook:
        for cell in notebook.cells:
            cell.source = cell.source.replace(BLANKS["LIVE"], "typed = 1")
    for cell in lecture.cells:
        cell.source = cell.source.replace("the steps above", "those steps")
    bring_up_to_date(path, lecture)
    assert code(load(path)) == code(notebook) and corrections(load(path))


def test_lines_that_would_not_compile_together_are_a_conflict(path, lecture):
    lecture.cells.append(new_code_cell("for k in range(3):\n    print(k)\nprint('done')"))
    bring_up_to_date(path, lecture)
    with edit(path) as notebook:
        notebook.cells[-1].source = mine = "for k in range(3):\n    print(k)\n    print(-k)\nprint('done')"
    lecture.cells[-1].source = "k = 3\nprint(k)\nprint('done')"
    bring_up_to_date(path, lecture)
    assert code(load(path))[-1] == mine and "+k = 3" in corrections(load(path))[0].source


def test_a_withdrawn_correction_is_undone_and_announced(path, lecture):
    answer(path)
    before = code(load(path))
    mistaken = changed(changed(lecture, "import numpy", "import oops\nimport numpy"), "(theta0", "(oops")
    bring_up_to_date(path, mistaken)
    bring_up_to_date(path, lecture)
    notebook = load(path)
    (note,) = corrections(notebook)
    assert code(notebook) == before and "-import oops" in notebook.cells[0].source
    assert "withdrawn" in note.source and "oops" not in note.source
    assert len(set(kept(path))) == 2


def test_a_shown_correction_waits_until_it_is_deleted_and_keeps_what_is_typed_in_it(path, lecture):
    answer(path)
    bring_up_to_date(path, lecture := changed(lecture, "(theta0", "(start"))
    (note,) = corrections(load(path))
    bring_up_to_date(path, lecture := changed(lecture, "import numpy", "import math\nimport numpy"))
    assert corrections(load(path)) == [note]
    with edit(path) as notebook:
        corrections(notebook)[0].source += "\nAsk about this."
    bring_up_to_date(path, changed(lecture, "(start", "(first"))
    assert "Ask about this." in shown(load(path)) and "(first" in corrections(load(path))[1].source


def test_an_open_tab_that_saves_over_the_update_is_merged_again(path, lecture):
    in_the_tab = path.read_bytes()
    corrected = changed(lecture, "import numpy", "import math\nimport numpy")
    bring_up_to_date(path, corrected)
    path.write_bytes(in_the_tab)
    answer(path)
    bring_up_to_date(path, corrected)
    assert LOOP in code(load(path)) and cell_with(load(path), "import math")


@pytest.mark.filterwarnings("error")
def test_a_copy_that_only_bends_the_format_is_not_taken_for_damaged(path, lecture):
    answer(path)
    with edit(path) as notebook:
        for cell in notebook.cells:
            del cell["id"]
        cell_with(notebook, "import numpy").outputs = [{"output_type": "stream", "text": "it has no name"}]
    assert bring_up_to_date(path, lecture) == ""
    bring_up_to_date(path, changed(lecture, "import numpy", "import math\nimport numpy"))
    assert LOOP in code(load(path)) and cell_with(load(path), "import math")


@pytest.mark.parametrize("save", SAVERS)
def test_a_typed_live_gap_and_a_note_join_the_corrections_of_their_cells(tmp_path, save):
    lecture, path = edition_of(path_of("02"), "live"), tmp_path / "live.ipynb"
    bring_up_to_date(path, lecture)
    with edit(path, save) as notebook:
        gap = cell_with(notebook, "with the steps above")
        gap.source = re.sub("raise NotImplementedError.*", "typed = 1", gap.source)
        notebook.cells[0].source += "\n\nMy note."
    for cell in [lecture.cells[0], cell_with(lecture, "with the steps above")]:
        cell.source = f"# Corrected\n{cell.source}"
    bring_up_to_date(path, lecture)
    sources = [cell.source for cell in load(path).cells]
    assert f"# Corrected\n{gap.source}" in sources and f"{lecture.cells[0].source}\n\nMy note." in sources


def without_stamp(content):
    return json.dumps(json.loads(content) | {"metadata": {}}).encode()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: content[:5000],
        lambda content: b"",
        lambda content: b"[]",
        lambda content: b"{}",
        lambda content: content.replace(b'"cell_type"', b'"kind"', 1),
        lambda content: b"\xff\xfe" + content,
        lambda content: b'{"nbformat": 4, "cells": 3}',
        lambda content: content.replace(b"SEEDS", b"MY_SEEDS"),
        without_stamp,
    ],
)
def test_with_nothing_to_merge_against_the_file_is_kept_whole_and_both_places_say_so(path, lecture, spoil):
    answer(path)
    path.write_bytes(before := spoil(path.read_bytes()))
    corrected = changed(lecture, "import numpy", "import math\nimport numpy")
    said = bring_up_to_date(path, corrected)
    note, *cells = load(path).cells
    assert kept(path) == [before] and cells == stamped(corrected).cells
    assert "NOT in it" in said and "not in it" in note.source
    assert f"{path.stem}.1.ipynb" in said and f"(earlier/{path.stem}.1.ipynb)" in note.source
    assert bring_up_to_date(path, corrected) == ""


def test_the_last_release_s_copies_become_one_and_all_their_work_is_kept(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    first, fourth = (tmp_path / path_of(number).name for number in ["01", "04"])
    assert bring_up_to_date(first, edition_of(path_of("01"), "student")).startswith("refreshed")
    assert "NOT in it" in bring_up_to_date(fourth, edition_of(path_of("04"), "student"))
    assert sorted(tmp_path.glob("*.ipynb")) == [first, fourth]
    assert sorted(kept(fourth)) == sorted(file.read_bytes() for file in RELEASED.glob("04*"))
    links = [f"(earlier/{file.name})" for file in tmp_path.glob("earlier/*")]
    assert len(links) == 3 and all(link in load(fourth).cells[0].source for link in links)


def test_another_edition_is_not_merged_with_the_solutions(tmp_path, lecture):
    bring_up_to_date(path := tmp_path / "a.ipynb", edition_of(path_of("04"), "full"))
    with edit(path) as notebook:
        notebook.cells.append(new_markdown_cell("mine"))
    assert "another edition" in bring_up_to_date(path, lecture)
    assert "SOLUTION" not in path.read_text(encoding="utf-8") and b"mine" in kept(path)[0]


@pytest.mark.parametrize(("released", "writes"), [(False, 0), (False, 1), *((True, n) for n in range(4))])
def test_a_disk_that_fills_at_any_step_loses_nothing_and_the_next_run_heals(
    path, lecture, monkeypatch, released, writes
):
    answer(path)
    for file in RELEASED.glob("04*") if released else []:
        shutil.copy(file, path.parent)
    before = sorted(file.read_bytes() for file in path.parent.iterdir())
    corrected = changed(lecture, "import numpy", "import math\nimport numpy")
    room = iter(range(writes))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fsync)
        bring_up_to_date(path, corrected)
    assert {file.read_bytes() for file in path.parent.rglob("*") if file.is_file()} == set(before)
    bring_up_to_date(path, corrected)
    assert sorted(kept(path)) == before and list(path.parent.glob("*.ipynb")) == [path]
    assert cell_with(load(path), "import math")
    assert load(path).cells[0].source.count("(earlier/") == len(before)


def test_a_merge_runs_no_other_program(path, lecture, monkeypatch):
    with edit(path) as notebook:
        cell_with(notebook, "import numpy").source += "\nimport scipy"
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *_, **__: pytest.fail("a program was started"))
    bring_up_to_date(path, changed(lecture, "import numpy", "import math\nimport numpy"))
    assert "import scipy" in cell_with(load(path), "import math").source


@pytest.mark.needs(1)
def test_nbdime_is_loaded_only_for_a_merge(path):
    answer(path)
    command = [sys.executable, "-X", "importtime", "-m", "lectures", "copy", path.parent, "--only", "1", "4"]
    loaded = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    assert "nbformat" in loaded and "nbdime" not in loaded


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs one of the lecturer's commands, and returns the folders that JupyterLab would have opened."""

    def run(*arguments):
        opened = []
        monkeypatch.setattr(for_students, "jupyter", lambda folder, extra: opened.append(folder))
        monkeypatch.setattr("sys.argv", ["lectures", *map(str, arguments)])
        assert for_lecturers.main() == 0
        return opened

    for commands in [for_lecturers, for_students]:
        monkeypatch.setattr(commands, "HOME", tmp_path)
    return run


def test_lab_opens_copies_and_respects_a_folder_made_for_one_lecture(tmp_path, command):
    assert command("lab") == [tmp_path / "work"]
    assert {path.name for path in (tmp_path / "work").iterdir()} == {path.name for path in notebooks()}
    command("copy", week := tmp_path / "week", "--edition", "live", "--only", 4)
    assert command("lab", week) == [week]
    (only,) = week.iterdir()
    assert "SOLUTION" not in only.read_text(encoding="utf-8")


@pytest.mark.needs(2, 3)
def test_fresh_gives_the_live_gaps_back_and_puts_the_rehearsal_aside(tmp_path, command):
    command("live", "--only", 2, 3)
    second, third = sorted((tmp_path / "work/live").iterdir())
    new = second.read_bytes()
    for path in [second, third]:
        with edit(path) as notebook:
            cell_with(notebook, "with the steps above").source = "typed = 1"
    rehearsed = second.read_bytes()
    for _ in range(2):
        command("live", "--fresh", "--only", 2)
        assert second.read_bytes() == new and kept(second) == [rehearsed]
    assert "typed = 1" in code(nbformat.read(third, 4))
