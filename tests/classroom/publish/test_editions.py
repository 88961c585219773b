"""Editions keep everything but the answers, and never cost anyone their work."""

import re

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from classroom.publish.copies import stamped
from classroom.publish.editions import BLANKS, convert, edition_of
from classroom.publish.freshness import BOLD_FIGURE
from classroom.publish.markers import MARKERS, split
from classroom.publish.masters import EditionError, file_bytes
from lectures import notebooks
from tests.helpers.notebooks import NUMBERS, path_of, printed, read, run, solution_lines, tagged

BEGIN, END, BEGIN_LIVE, END_LIVE = MARKERS


@pytest.mark.parametrize("edition", ["student", "live"])
def test_no_lecture_holds_a_line_of_any_answer(edition):
    for path in notebooks():
        notebook = edition_of(path, edition)
        nbformat.validate(notebook)
        text = "\n".join(cell.source + printed(cell) for cell in notebook.cells)
        assert not [line for line in solution_lines() if line in text]
        assert "SOLUTION" not in text and "Score:" not in text


def test_a_working_copy_that_is_made_the_master_brings_no_answer_along(tmp_path):
    master = read("04")
    master.metadata = stamped(master).metadata
    (tmp_path / "04.ipynb").write_bytes(file_bytes(master))
    text = file_bytes(edition_of(tmp_path / "04.ipynb", "student")).decode()
    assert not [line for line in solution_lines() if line in text]


@pytest.mark.parametrize("number", NUMBERS)
def test_demonstrations_stay_whole(number):
    assert file_bytes(edition_of(path_of(number), "full")) == path_of(number).read_bytes()
    seen_exercise = False
    for source, student in zip(read(number).cells, edition_of(path_of(number), "student").cells, strict=True):
        if "solution" in source.metadata.get("tags", []):
            continue
        if BEGIN in source.source:
            seen_exercise = True
            assert "not written yet" in student.source
        elif not seen_exercise or "demo" in source.metadata.get("tags", []):
            assert student.get("outputs") == source.get("outputs")
            assert not [marker for marker in MARKERS if marker in student.source]
        else:
            assert student.source == re.sub(r".*### BEGIN LIVE\n|\n.*### END LIVE", "", source.source)
            assert str(student).count("image/png") == str(source).count("image/png")


def test_the_live_edition_keeps_the_cues_and_drops_the_code():
    code = "\n".join(
        cell.source for cell in edition_of(path_of("02"), "live").cells if cell.cell_type == "code"
    )
    compile(code, "live", "exec")
    assert all(f"    # {step}. " in code for step in "1234")
    assert "Categorical(" not in code and "LIVE" not in code


@pytest.mark.elsewhere
@pytest.mark.parametrize(
    ("answer", "slip"),
    [("", "in place of its `raise`"), ("return (rewards - rewards.mean()) * thetas", "raised ValueError")],
)
def test_run_all_on_a_blank_or_a_slip_ends_with_the_score(answer, slip, tmp_path):
    notebook = edition_of(path_of("04"), "student")
    gradient = next(cell for cell in notebook.cells if "def policy_gradient" in cell.source)
    gradient.source = gradient.source.replace("# Your code goes here.", answer)
    last = printed(run(notebook, tmp_path).cells[-1])
    assert last.startswith("Score: 0 of 3") and slip in last


@pytest.mark.parametrize("edition", ["student", "full"])
def test_a_copy_looks_unrun_and_says_whose_results_it_shows(edition):
    notebook = stamped(edition_of(path_of("04"), edition))
    nbformat.validate(notebook)
    assert not re.search(r'"execution_count": \d', file_bytes(notebook).decode())
    labels = {
        cell.source: cell.outputs[0].data["text/markdown"] for cell in notebook.cells if cell.get("outputs")
    }
    assert all("lecturer's run" in label for label in labels.values())
    assert "model answer" in labels["rl.throw(mu)"] and "model answer" not in labels["rl.throw([0, 0, 0])"]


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


@pytest.mark.parametrize("edition", ["student", "live", "solutions", "full"])
def test_08_names_its_bugs_only_beside_the_solutions(edition):
    text = "".join(cell.source for cell in edition_of(path_of("08"), edition).cells)
    assert ('A is `"recomputed"`' in text) == (edition in ["solutions", "full"])


@pytest.mark.parametrize("number", NUMBERS)
def test_no_lecture_asks_students_to_trust_tests_that_they_do_not_have(number):
    assert not [
        cell.source for cell in read(number).cells if re.search(r"\b[Tt]he tests\b|tests/", cell.source)
    ]


@pytest.mark.parametrize(
    "line", ["## Solution", "x = 1  # resolution", "# the end of the live part", "END = 1"]
)
def test_an_ordinary_line_is_no_marker(line):
    assert split(line) == [("", [line])]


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


@pytest.mark.parametrize("number", NUMBERS)
def test_the_live_edition_gives_no_result_away(number):
    cells = edition_of(path_of(number), "live").cells
    assert not any(cell.get("outputs") for cell in cells)
    for cell in cells:
        if cell.cell_type == "markdown" and not cell.source.startswith("<details>"):
            assert not BOLD_FIGURE.search(cell.source), (
                f"A bold number is a result, so tag its cell `result`: {cell.source[:80]!r}"
            )
    for place, cell in enumerate(cells):
        if cell.cell_type == "code" and BLANKS["LIVE"] in cell.source:
            assert "The finished lines" in cells[place + 1].source


def test_the_live_edition_folds_the_cells_tagged_result_and_no_others():
    texts = ["We expect **3**.", "## The answer\n\nYes."]
    ran = new_code_cell("1", outputs=[new_output("stream", text="1")])
    result = new_markdown_cell("It rose.\n\nThen it fell.", metadata={"tags": ["result"]})
    notebook = new_notebook(cells=[ran, *map(new_markdown_cell, texts), result])
    convert(notebook, "live")
    fold = "<details><summary>What we found</summary>\n\nIt rose.\n\nThen it fell.\n\n</details>"
    assert [cell.source for cell in notebook.cells] == ["1", *texts, fold]


@pytest.mark.parametrize(
    ("number", "lead_in", "result"),
    [
        ("02", "Here is the pole before and after", "The discount squeezes"),
        ("04", "One batch proves nothing", "a ridge: a later release"),
        ("05", "That average is the state's *value*", "The reward-to-go is positive throughout"),
        ("07", "The arrows follow that episode", "The critic has found a ridge"),
        ("08", "*Kullback–Leibler (KL)", "B can hide no longer"),
    ],
)
def test_lead_ins_show_and_results_are_folded(number, lead_in, result):
    cells = edition_of(path_of(number), "live").cells
    folded = "".join(cell.source for cell in cells if cell.source.startswith("<details>"))
    shown = "".join(cell.source for cell in cells if not cell.source.startswith("<details>"))
    assert lead_in in shown and result in folded


@pytest.mark.elsewhere
@pytest.mark.parametrize("number", [number for number in NUMBERS if tagged(number, "uses-answer")])
def test_with_its_gaps_pasted_in_the_live_edition_runs_to_the_end(number, tmp_path):
    notebook = edition_of(path_of(number), "live")
    for cell, below in zip(notebook.cells, notebook.cells[1:], strict=False):
        if BLANKS["LIVE"] in cell.source:
            lines = re.search(r"```python\n(.*)\n```", below.source, re.S)[1]
            cell.source = re.sub(r".*with the steps above.*", lambda _, lines=lines: lines, cell.source)
        cell.source = re.sub(r"(?m)^SEEDS = .*", "SEEDS = range(2)", cell.source)
    text = "".join(map(printed, run(notebook, tmp_path).cells))
    assert "This cell will run once" in text, "A cell tagged `uses-answer` needs an exercise above it."
