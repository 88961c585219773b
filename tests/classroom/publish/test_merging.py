"""For generated edits and successive corrections, nothing typed is lost and no correction is either."""

import itertools
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from classroom.publish.copies import bring_up_to_date
from tests.helpers.working_copies import SAVERS, code, edit, load, shown

BLANK = "    raise NotImplementedError"
KINDS = ["add a line", "change a line", "delete a line", "rewrite", "add a cell", "delete", "move", "join"]
PLACES = st.integers(0, 11)
ROUNDS = st.tuples(
    st.lists(st.tuples(st.sampled_from([*KINDS, "answer"]), PLACES, PLACES), max_size=4),
    st.sampled_from(SAVERS),
    st.lists(st.tuples(st.sampled_from(KINDS), PLACES, PLACES), min_size=1, max_size=4) | st.just("withdraw"),
)


def first_lecture():
    cells = [
        new_markdown_cell("# A lecture\n\nIts question."),
        new_code_cell("import math\n\nRATE = 1\nSTEPS = 2"),
        new_code_cell(f"def first(x):\n    '''One.'''\n{BLANK}", metadata={"tags": ["exercise"]}),
        new_code_cell(f"def second(x):\n    '''Two.'''\n{BLANK}", metadata={"tags": ["exercise"]}),
        new_markdown_cell("Some prose."),
        new_code_cell("check(first)\ncheck(second)"),
    ]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number:02}"
    return new_notebook(cells=cells)


def change(cells, kind, which, where, line):
    cell = cells[which % len(cells)]
    lines = cell.source.split("\n")
    at = where % len(lines)
    if kind == "add a line":
        lines.insert(where % (len(lines) + 1), line)
    elif kind == "change a line":
        lines[at] = line
    elif kind == "delete a line":
        del lines[at]
    elif kind == "rewrite":
        lines = [line]
    elif kind == "answer":
        lines = [f"    {line}" if old == BLANK else old for old in lines]
    elif kind == "add a cell":
        cells.insert(where, new_code_cell(line, id=line.partition(" ")[0]))
    elif len(cells) > 1:
        cells.remove(cell)
        if kind == "move":
            cells.insert(where, cell)
        elif kind == "join":
            cells[where % len(cells)].source += f"\n{cell.source}"
    cell.source = "\n".join(lines)


def lines_with(word, notebook):
    """Each with its kind of cell, so that code which survives only inside a note counts as lost."""
    return {
        (cell.cell_type, line)
        for cell in notebook.cells
        for line in cell.source.split("\n")
        if line.strip().startswith(word)
    }


def answered(notebook):
    """For each function, whether its last definition is the student's."""
    last = {}
    for source in code(notebook):
        for definition in f"\n{source}".split("\ndef ")[1:]:
            last[definition.partition("(")[0]] = "'mine'" in definition
    return last


@settings(max_examples=150)
@given(st.lists(ROUNDS, min_size=1, max_size=3))
def test_every_typed_line_stays_and_every_correction_is_applied_or_shown(rounds):
    numbers = itertools.count()
    with tempfile.TemporaryDirectory() as folder:
        path, lecture = Path(folder, "a.ipynb"), first_lecture()
        bring_up_to_date(path, lecture)
        for edits, save, fixes in rounds:
            with edit(path, save) as before:
                for step in edits:
                    change(before.cells, *step, f"typed_{next(numbers)} = 1")
            saved, given_before = path.read_bytes(), lines_with("fixed", lecture)
            if fixes == "withdraw":
                lecture = first_lecture()
            else:
                for step in fixes:
                    change(lecture.cells, *step, f"fixed_{next(numbers)} = 1")

            done = bring_up_to_date(path, lecture)
            after = load(path)
            assert lines_with("typed", after) == lines_with("typed", before)
            for kind, line in lines_with("fixed", lecture) - given_before:
                assert (kind, line) in lines_with("fixed", after) or line in shown(after)
            assert not any(marker in source for source in code(after) for marker in ["<<<", "==="])
            if done.startswith("corrected"):
                assert saved in [file.read_bytes() for file in Path(folder).glob("earlier/*")]
            assert bring_up_to_date(path, lecture) == ""


@settings(max_examples=150)
@given(
    st.sampled_from(["in place", "in one cell", "in a cell below"]),
    st.sampled_from(SAVERS),
    st.lists(st.lists(st.tuples(st.sampled_from(KINDS), PLACES, PLACES), max_size=3), max_size=3),
)
def test_no_correction_puts_a_blank_over_an_answer(way, save, corrections):
    numbers = itertools.count()
    answers = [f"def {name}(x):\n    return 'mine'" for name in ["first", "second"]]
    with tempfile.TemporaryDirectory() as folder:
        path, lecture = Path(folder, "a.ipynb"), first_lecture()
        bring_up_to_date(path, lecture)
        with edit(path, save) as notebook:
            if way == "in place":
                notebook.cells[2].source, notebook.cells[3].source = answers
            elif way == "in one cell":
                notebook.cells.pop(3)
                notebook.cells[2].source = "\n".join(answers)
            else:
                notebook.cells.insert(4, new_code_cell("\n".join(answers)))
        for fixes in [*corrections, "withdraw"]:
            if fixes == "withdraw":
                lecture = first_lecture()
            else:
                for step in fixes:
                    change(lecture.cells, *step, f"fixed_{next(numbers)} = 1")
            bring_up_to_date(path, lecture)
            assert answered(load(path)) == {"first": True, "second": True}
