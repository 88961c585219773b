"""Nothing stale is published: the prose, the outputs and the code that they import cannot drift apart."""

import copy
import shutil
import subprocess
import sys

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from classroom.publish.freshness import check_fresh, note_moved_figures, stale_figures

from .notebooks import NUMBERS, ROOT, path_of, read


def section(prose, output):
    return [new_markdown_cell(f"## A\n{prose}"), new_code_cell(outputs=[new_output("stream", text=output)])]


def rerun(notebook, output):
    after = copy.deepcopy(notebook)
    after.cells[-1].outputs[0].text = output
    note_moved_figures(notebook, after)
    return after


@pytest.mark.parametrize("number", NUMBERS)
def test_every_lecture_can_be_published(number):
    check_fresh(path_of(number))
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


@pytest.mark.elsewhere
def test_moving_the_cup_stops_publishing_until_outputs_and_prose_have_followed(tmp_path):
    def command(*arguments):
        line = [sys.executable, "-m", "lectures", *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    for package in ["classroom", "lectures", "throw_sim"]:
        shutil.copytree(ROOT / package, tmp_path / package)
    shutil.copy(ROOT / "requirements.txt", tmp_path)  # as in a clone, whose kernels then import its own code
    physics = tmp_path / "throw_sim/physics.py"
    physics.write_text(physics.read_text("utf-8").replace("CUP_HEIGHT = ", "CUP_HEIGHT = 0.02 + "), "utf-8")
    for publish in [["student", "z.zip"], ["handouts", "out"], ["copy", "out"]]:
        assert "04_cup_throw.ipynb: throw_sim/physics.py has changed" in command(*publish).stderr
    assert command("copy", "others", "--only", "2", "3").returncode == 0
    assert "17.3 in cell 5" in command("notebooks", "--only", "4").stdout
    assert "no longer prints 17.3 in cell 5" in command("student", "z.zip").stderr
    assert not (tmp_path / "z.zip").exists() and not (tmp_path / "out").exists()
