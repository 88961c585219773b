"""Editions keep everything but the answers, and never cost anyone their work."""

import subprocess
import sys

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from classroom.publish.editions import MARKERS, EditionError, convert, edition_of, file_bytes
from lectures import notebooks

from .notebooks import NUMBERS, path_of, printed, read, run, solution_lines

BEGIN, END, BEGIN_LIVE, END_LIVE = MARKERS


def copy(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "lectures", "copy", *arguments], capture_output=True, text=True
    )


@pytest.mark.parametrize("edition", ["student", "live"])
def test_no_lecture_holds_a_line_of_any_answer(edition):
    for path in notebooks():
        notebook = edition_of(path, edition)
        nbformat.validate(notebook)
        text = "\n".join(cell.source + printed(cell) for cell in notebook.cells)
        assert not [line for line in solution_lines() if line in text]
        assert "SOLUTION" not in text and "Score:" not in text


@pytest.mark.parametrize("number", NUMBERS)
def test_demonstrations_stay_whole(number):
    assert file_bytes(edition_of(path_of(number), "full")) == path_of(number).read_bytes()
    seen_exercise = False
    for source, student in zip(read(number).cells, edition_of(path_of(number), "student").cells, strict=True):
        if "exercise" in source.metadata.get("tags", []):
            seen_exercise = True
            assert "not written yet" in student.source
        elif not seen_exercise or "demo" in source.metadata.get("tags", []):
            assert student == source
        else:
            assert student.source == source.source
            assert str(student).count("image/png") == str(source).count("image/png")


def test_the_live_edition_keeps_the_cues_and_drops_the_code():
    code = "\n".join(
        cell.source for cell in edition_of(path_of("02"), "live").cells if cell.cell_type == "code"
    )
    compile(code, "live", "exec")
    assert all(f"    # {step}. " in code for step in "1234")
    assert "log_softmax" not in code and "LIVE" not in code


@pytest.mark.parametrize("number", ["03", "04", "05", "06"])
def test_an_untouched_student_notebook_stops_kindly(number, tmp_path):
    with pytest.raises(CellExecutionError) as stop:
        run(edition_of(path_of(number), "student"), tmp_path)
    assert stop.value.evalue.startswith("not written yet")


@pytest.mark.parametrize(
    "lines",
    [
        [BEGIN, "x"],
        ["x", END],
        [BEGIN, "x", END_LIVE],
        [BEGIN, BEGIN_LIVE, "x", END_LIVE, END],
        ["## BEGIN SOLUTION", "x", "## END SOLUTION"],
        ["### begin solution", "x", "### end solution"],
        ["### BEGN SOLUTON", "x", "### ENDE SOLUTOIN"],
        ["x = 1  ### BEGIN SOLUTION", "x  ### END SOLUTION"],
        ["### BEGIN SOLUTION here it is", "x", "### END SOLUTION at last"],
        ["### BEGIN LVIE", "x", "### END LVIE"],
    ],
)
def test_a_bad_marker_is_an_error(lines):
    with pytest.raises(EditionError, match="cell 1"):
        convert(new_notebook(cells=[new_code_cell("\n".join(lines))]), "student")


def test_markers_must_be_where_they_belong():
    for cell in [
        new_code_cell("x", metadata={"tags": ["exercise"]}),
        new_markdown_cell(f"{BEGIN}\nx\n{END}"),
    ]:
        with pytest.raises(EditionError):
            convert(new_notebook(cells=[cell]), "student")


@given(st.integers(0, len(BEGIN)), st.integers(0, len(END)), st.sampled_from(["", " ", "#", "x", "_"]))
def test_no_slip_of_the_finger_leaks_a_solution(first, second, typed):
    begin, end = (marker[:at] + typed + marker[at + 1 :] for marker, at in [(BEGIN, first), (END, second)])
    notebook = new_notebook(cells=[new_code_cell(f"{begin}\nsecret\n{end}")])
    try:
        convert(notebook, "student")
    except EditionError:
        return
    assert "secret" not in notebook.cells[0].source


def test_copying_week_by_week_never_overwrites(tmp_path):
    assert copy(tmp_path, "--only", "01", "4").returncode == 0
    assert sorted(path.name[:2] for path in tmp_path.iterdir()) == ["01", "04"]
    assert copy(tmp_path, "--only", "4").returncode == 0
    work = tmp_path / path_of("04").name
    work.write_text("my work")
    result = copy(tmp_path, "--edition", "full")
    assert result.returncode == 1 and "NOT replaced" in result.stdout
    assert work.read_text() == "my work" and len(list(tmp_path.iterdir())) == 6
