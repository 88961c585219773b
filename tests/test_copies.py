"""Corrections reach working copies, and never cost anyone their work."""

import os

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from classroom.publish.copies import NOTE, bring_up_to_date
from lectures import commands, notebooks

BLANK = "def answer():\n    raise NotImplementedError"


def lecture(prose, *extra):
    cells = [
        new_markdown_cell(prose),
        *map(new_code_cell, ["LR = 1", *extra, BLANK + f"  # {prose}", "check()"]),
    ]
    cells[-2].metadata.tags = ["exercise"]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number:02}"
    return new_notebook(cells=cells)


def sources(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.source != NOTE]


def work_in(path, answer):
    notebook = nbformat.read(path, 4)
    next(cell for cell in notebook.cells if "LR" in cell.source).source = "LR = 2"
    notebook.cells[-2].source = f"def answer():\n    return {answer}"
    notebook.cells.insert(-2, new_code_cell(f"helper = {answer}"))
    nbformat.write(notebook, path)


def test_a_copy_that_was_only_run_is_refreshed(tmp_path):
    bring_up_to_date(path := tmp_path / "a.ipynb", lecture("one"))
    notebook = nbformat.read(path, 4)
    notebook.cells[1].outputs.append(new_output("stream", text="1"))
    notebook.cells.append(new_code_cell(""))
    nbformat.write(notebook, path)
    assert bring_up_to_date(path, lecture("one")) == ""
    assert bring_up_to_date(path, lecture("two")).startswith("refreshed")
    assert list(tmp_path.iterdir()) == [path] and sources(path) == [
        cell.source for cell in lecture("two").cells
    ]


def test_an_edited_copy_stays_and_its_work_follows_each_correction(tmp_path):
    bring_up_to_date(path := tmp_path / "a.ipynb", lecture("one"))
    work_in(path, 1)
    mine = path.read_bytes()
    assert bring_up_to_date(path, lecture("one")) == ""
    for prose in ["two", "three"]:
        bring_up_to_date(path, lecture(prose, "new()"))
        assert sources(second := tmp_path / "a.v2.ipynb") == [
            prose,
            "LR = 2",
            "new()",
            "helper = 1",
            "def answer():\n    return 1",
            "check()",
        ]
    work_in(second, 2)
    bring_up_to_date(path, lecture("four"))
    assert sources(tmp_path / "a.v3.ipynb") == [
        "four",
        "LR = 2",
        "helper = 1",
        "helper = 2",
        "def answer():\n    return 2",
        "check()",
    ]
    assert path.read_bytes() == mine and len(list(tmp_path.iterdir())) == 3


def test_a_truncated_copy_gets_a_whole_one_beside_it(tmp_path):
    (path := tmp_path / "a.ipynb").write_text('{"cells": [')
    bring_up_to_date(path, lecture("one"))
    assert path.read_text() == '{"cells": [' and sources(tmp_path / "a.v2.ipynb")[0] == "one"


def test_a_full_disk_leaves_no_part_of_a_copy(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="a.ipynb"):
        bring_up_to_date(tmp_path / "a.ipynb", lecture("one"))
    assert not list(tmp_path.iterdir())


def test_lab_opens_copies_and_respects_a_folder_made_for_one_lecture(tmp_path, monkeypatch):
    def command(*arguments):
        monkeypatch.setattr("sys.argv", ["lectures", *map(str, arguments)])
        assert commands.main() == 0

    opened = []
    monkeypatch.setattr(commands, "ROOT", tmp_path)
    monkeypatch.setattr(commands, "jupyter", lambda folder, extra: opened.append(folder))
    command("lab")
    assert {path.name for path in (tmp_path / "work").iterdir()} == {path.name for path in notebooks()}
    command("copy", week := tmp_path / "week", "--edition", "live", "--only", 4)
    command("lab", week)
    (only,) = week.iterdir()
    assert "SOLUTION" not in only.read_text(encoding="utf-8") and opened == [tmp_path / "work", week]


def test_rerunning_an_old_copy_does_not_bring_its_answer_back(tmp_path):
    bring_up_to_date(path := tmp_path / "a.ipynb", lecture("one"))
    work_in(path, 1)
    bring_up_to_date(path, lecture("two"))
    work_in(tmp_path / "a.v2.ipynb", 2)
    os.utime(path, (2**31, 2**31))
    bring_up_to_date(path, lecture("three"))
    assert "def answer():\n    return 2" in sources(tmp_path / "a.v3.ipynb")


def test_the_only_copy_of_some_work_is_not_refreshed(tmp_path):
    bring_up_to_date(path := tmp_path / "a.ipynb", lecture("one"))
    work_in(path, 1)
    bring_up_to_date(path, lecture("two"))
    path.unlink()
    before = (tmp_path / "a.v2.ipynb").read_bytes()
    bring_up_to_date(path, lecture("three"))
    assert (tmp_path / "a.v2.ipynb").read_bytes() == before and "helper = 1" in sources(
        tmp_path / "a.v3.ipynb"
    )
