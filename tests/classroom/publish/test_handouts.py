"""Handouts are released week by week, say what they are, and keep the solutions apart."""

import html
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from classroom.publish import EditionError, handouts
from classroom.publish.masters import code_checksum
from lectures import notebooks
from tests.helpers.notebooks import path_of, solution_lines


def text_of(page):
    body = page.read_text(encoding="utf-8").partition("<main>")[2]
    return html.unescape(re.sub("<[^>]+>", "", body))


def links(page, relation):
    return set(re.findall(f'rel="{relation}" href="([^"]+)"', page.read_text(encoding="utf-8")))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.*")}


def lecture(path, *cells):
    """A master whose stored run is that of its code."""
    notebook = new_notebook(cells=list(cells))
    for count, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), 1):
        cell.execution_count = count
    notebook.metadata.stored_code = code_checksum(notebook)
    nbformat.write(notebook, path)
    return path


@pytest.fixture
def weeks(tmp_path):
    return [lecture(tmp_path / f"{n}.ipynb", new_markdown_cell(f"# Week {n}\n\n**Why {n}?**")) for n in "123"]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handouts")
    handouts.build(folder, notebooks(), course="A course", about="What it teaches.")
    return folder


def test_handouts_load_nothing_from_outside_and_hold_no_answer(pages):
    index = (pages / "index.html").read_text(encoding="utf-8")
    answers = solution_lines()
    for path in notebooks():
        assert f'href="{path.stem}.html"' in index
        page = (pages / f"{path.stem}.html").read_text(encoding="utf-8")
        loaded = re.findall(r'(?:src|<link[^>]*href)="(?!data:)([^"?]+)', page)
        assert loaded and all((pages / name).is_file() for name in loaded)
        assert not re.search(r"import\s*\(|@import", page)
        text = text_of(pages / f"{path.stem}.html")
        assert not [line for line in answers if line in text]
        assert "Score:" not in text
    assert "def policy_gradient(" in text_of(pages / "04_cup_throw.html")


def test_each_page_says_what_it_is_and_where_its_notebook_is(pages):
    assert text_of(pages / "index.html").startswith("\nA course\nWhat it teaches.")
    for path in notebooks():
        text = text_of(pages / f"{path.stem}.html")
        assert "A course. This page is a static copy" in text
        assert f"open {path.name} from" in text


@pytest.mark.needs(2, 4)
def test_a_line_stands_in_for_each_result_that_is_left_out(pages):
    text = text_of(pages / "04_cup_throw.html")
    assert re.search(r"grade\(policy_gradient, reinforce, train\)\s+Run this cell in your notebook", text)
    assert text.count("Run this cell in your notebook") == 3  # the check twice, and the learned μ
    assert "Run this cell in your notebook" not in text_of(pages / "02_reinforce_cartpole.html")


@pytest.mark.parametrize("late", [0, 1, 2])
def test_a_later_release_joins_the_earlier_pages(tmp_path, weeks, late):
    handouts.build(tmp_path / "at once", weeks)
    folder = tmp_path / "weekly"
    handouts.build(folder, weeks[:late] + weeks[late + 1 :])
    handouts.build(folder, [weeks[late]])
    assert contents(folder) == contents(tmp_path / "at once")
    assert re.findall(r"Why (\d)", text_of(folder / "index.html")) == ["1", "2", "3"]
    assert [links(folder / f"{n}.html", "prev") for n in "123"] == [set(), {"1.html"}, {"2.html"}]
    assert [links(folder / f"{n}.html", "next") for n in "123"] == [{"2.html"}, {"3.html"}, set()]


def test_a_page_that_was_not_asked_for_keeps_its_text(tmp_path, weeks):
    handouts.build(tmp_path / "out", weeks[:1])
    lecture(weeks[0], new_markdown_cell("# An unfinished draft"))
    handouts.build(tmp_path / "out", weeks[1:])
    assert "Why 1?" in text_of(tmp_path / "out/1.html")
    assert not any(b"draft" in content for content in contents(tmp_path / "out").values())


def test_a_deleted_page_leaves_the_index_and_a_renamed_one_is_left_alone(tmp_path, weeks):
    folder = tmp_path / "out"
    handouts.build(folder, weeks)
    kept = (folder / "2.html").rename(folder / "old.html").read_bytes()
    handouts.build(folder, weeks[:1])
    assert links(folder / "1.html", "next") == {"3.html"}
    assert "Week 2" not in text_of(folder / "index.html")
    assert (folder / "old.html").read_bytes() == kept


@pytest.mark.parametrize("name", ["index.html", "1.html", "mathjax"])
def test_somebody_else_s_file_is_never_overwritten(tmp_path, weeks, name):
    folder = tmp_path / "site"
    folder.mkdir()
    (folder / name).write_bytes(b"mine")
    with pytest.raises(EditionError, match=f"{name} is in the way"):
        handouts.build(folder, weeks)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {name: b"mine"}


@pytest.mark.parametrize("solutions", [False, True])
def test_solutions_and_students_pages_never_share_a_folder(tmp_path, weeks, solutions):
    folder = tmp_path / "out"
    handouts.build(folder, weeks[:1], solutions=not solutions)
    before = contents(folder)
    for masters in [weeks[:1], weeks[1:]]:
        with pytest.raises(EditionError, match="apart"):
            handouts.build(folder, masters, solutions=solutions)
    assert contents(folder) == before


def test_solutions_show_the_answers_and_their_results_without_markers(tmp_path):
    handouts.build(tmp_path, notebooks(), solutions=True)
    texts = [text_of(tmp_path / f"{path.stem}.html") for path in notebooks()]
    assert not [line for line in solution_lines() if line not in "".join(texts)]
    assert not re.search("### (BEGIN|END)|not written yet|Run this cell in your", "".join(texts))
    cup = text_of(tmp_path / f"{path_of('04').stem}.html")
    assert "includes the solutions" in cup and "Score: 3 of 3" in cup and "μ = [" in cup


def test_text_stays_text(tmp_path):
    awkward = '<nav class="neighbours"> \\1 & "x" </nav>'
    cells = [
        new_markdown_cell(f"# {awkward}\n\n```text\n{awkward}\n```"),
        new_code_cell(f"print({awkward!r})", outputs=[new_output("stream", text=awkward)]),
    ]
    first, second = (lecture(tmp_path / f"{name}.ipynb", *cells) for name in ["a #1", "b"])
    handouts.build(tmp_path / "out", [first], course=awkward)
    handouts.build(tmp_path / "out", [second], course=awkward, about=awkward)
    assert links(tmp_path / "out/b.html", "prev") == {"a%20%231.html"}
    assert text_of(tmp_path / "out/index.html").count(awkward) == 4
    assert (tmp_path / "out/a #1.html").read_text(encoding="utf-8").count("<nav") == 2


def test_a_lecture_needs_no_heading(tmp_path):
    handouts.build(tmp_path / "out", [lecture(tmp_path / "10_bare.ipynb", new_code_cell("# note\nx = 1"))])
    assert "10_bare" in text_of(tmp_path / "out/index.html")
    assert "x = 1" in text_of(tmp_path / "out/10_bare.html")


@pytest.mark.parametrize("solutions_first", [False, True])
def test_solutions_never_lie_inside_the_folder_that_is_shared(weeks, tmp_path, solutions_first):
    builds = [(tmp_path / "wk", weeks, False), (tmp_path / "wk/later/solutions", weeks, True)]
    first, second = builds[::-1] if solutions_first else builds
    handouts.build(*first)
    with pytest.raises(EditionError, match="apart"):
        handouts.build(*second)
    assert not (second[0] / "index.html").exists()
