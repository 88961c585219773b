"""Nothing stale is published: the prose, the outputs and the code that they import cannot drift apart."""

import copy
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from classroom.publish import freshness
from classroom.publish.freshness import note_moved_figures, stale_figures, why_stale, why_wrong
from classroom.publish.masters import code_cells
from lectures.cli.for_lecturers import check_publishable
from tests.helpers.notebooks import NUMBERS, ROOT, path_of, read


def section(prose, output):
    return [new_markdown_cell(f"## A\n{prose}"), new_code_cell(outputs=[new_output("stream", text=output)])]


def rerun(notebook, output):
    after = copy.deepcopy(notebook)
    after.cells[-1].outputs[0].text = output
    note_moved_figures(notebook, after)
    return after


@pytest.mark.parametrize("number", NUMBERS)
def test_every_lecture_can_be_published(number):
    check_publishable([path_of(number)])
    outputs = [output for cell in read(number).cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr"], "a cell prints a warning"


def test_a_figure_must_be_printed_in_its_own_section():
    def stale(*cells):
        return stale_figures(new_notebook(cells=list(cells)))

    assert not stale(*section("**1,290.5**, in room 214 and lecture 07", "mean 1290.5"))
    assert stale(*section("**290.5**", "mean 290.6")) == ["290.5 in cell 1"]
    assert stale(*section("", "45"), *section("**45**", "44")) == ["45 in cell 3"]


def test_a_figure_that_moved_is_caught_though_another_number_equals_it():
    moved = rerun(new_notebook(cells=section("All **50** point uphill.", "50 of 50")), "47 of 50")
    assert stale_figures(moved) == stale_figures(rerun(moved, "47 of 50")) == ["50 in cell 1"]
    assert not stale_figures(rerun(moved, "50 of 50"))
    moved.cells[0].source = "## A\n**47** of **50** point uphill."
    assert not stale_figures(moved)


@pytest.mark.parametrize(
    ("prose", "output", "right"),
    [
        ("+38", "-38", False),
        ("38", "-38", False),
        ("−38", "+38", False),
        ("−38", "-38", True),
        ("+38", "38", True),
    ],
)
def test_a_figure_s_sign_counts(prose, output, right):
    assert bool(stale_figures(new_notebook(cells=section(f"**{prose}**", f"gain {output}")))) != right


@pytest.mark.parametrize(
    "spoil",
    [
        lambda cell: cell.update(source=cell.source + "\nLR = 1"),
        lambda cell: cell.update(execution_count=99),
        lambda cell: cell.outputs.append(new_output("error", ename="E", evalue="", traceback=[])),
    ],
)
def test_one_refusal_names_every_stale_lecture_and_the_command(tmp_path, spoil):
    for number in NUMBERS[:2]:
        notebook = read(number)
        spoil(code_cells(notebook)[0])
        nbformat.write(notebook, tmp_path / path_of(number).name)
    with pytest.raises(SystemExit) as refusal:
        check_publishable(sorted(tmp_path.iterdir()))
    assert str(refusal.value).count("not that of its code") == 2
    assert str(refusal.value).endswith(f"notebooks --only {int(NUMBERS[0])} {int(NUMBERS[1])}")


def test_a_comment_makes_nothing_stale_but_code_does(tmp_path, monkeypatch):
    notebook = read("04")
    for file in notebook.metadata.stored_imports:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, tmp_path / file)
    monkeypatch.setattr(freshness, "ROOT", tmp_path)
    code_cells(notebook)[0].source += "  # a remark\n\n# and another"
    text = (physics := tmp_path / "throw_sim/physics.py").read_text("utf-8")
    physics.write_text("# new\n" + text.replace("# ", "# mended: ").replace('"""An ', '"""One '), "utf-8")
    assert not why_stale(notebook)
    physics.write_text(text + "NOTE = '# no comment'", "utf-8")
    assert "physics.py has changed" in why_stale(notebook)


def test_a_lecture_whose_own_answers_lose_a_point_is_refused():
    notebook = read("04")
    report = notebook.cells[-1].outputs[0].data
    report["text/plain"] = report["text/plain"].replace("3 of 3", "2 of 3")
    assert "its own answers get 2 of 3" in why_wrong(notebook)


@pytest.mark.elsewhere
def test_a_changed_cup_or_budget_stops_publishing_until_outputs_and_prose_have_followed(tmp_path):
    def command(*arguments):
        line = [sys.executable, "-m", "lectures", *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    def append(file, text):
        with (tmp_path / file).open("a", encoding="utf-8") as source:
            source.write(text)

    for package in ["classroom", "lectures", "throw_sim"]:
        shutil.copytree(ROOT / package, tmp_path / package)
    shutil.copy(ROOT / "requirements.txt", tmp_path)  # as in a clone, whose kernels then import its own code
    append("throw_sim/physics.py", "CUP_HEIGHT += 0.02\n")
    for publish in [["student", "z.zip"], ["handouts", "out"], ["copy", "out"]]:
        assert "04_cup_throw.ipynb: throw_sim/physics.py has changed" in command(*publish).stderr
    assert command("copy", "others", "--only", "2").returncode == 0
    assert re.search(r"1 of 1: running.*\n.* in cell 5", command("notebooks", "--only", "4").stdout)
    assert re.search(r"no longer prints [\d.]+ in cell 5", command("student", "z.zip").stderr)
    append("throw_sim/rl.py", "BUDGET = 30\n")
    command("notebooks", "--only", "4")
    assert "its own answers get 2 of 3" in command("student", "z.zip").stderr
    assert not (tmp_path / "z.zip").exists() and not (tmp_path / "out").exists()
