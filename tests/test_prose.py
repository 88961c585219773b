"""The prose and the outputs cannot drift apart.

A measured figure is written in bold, and must be printed in its own section (anywhere, if the section
has no code).
"""

import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from classroom.publish.masters import check_stored_run

from .notebooks import NUMBERS, printed, read

NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?")
BOLD_FIGURE = re.compile(r"\*\*([−+-]?\d[\d,.]*)%?\*\*")


def numbers(text):
    return {number.replace(",", "") for number in NUMBER.findall(text)}


def unsupported(cells):
    sections = [[]]
    for number, cell in enumerate(cells, 1):
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            sections.append([])
        sections[-1].append((number, cell))
    for section in sections:
        code = [cell for _, cell in section if cell.cell_type == "code"]
        shown = numbers("\n".join(map(printed, code or cells)))
        for number, cell in section:
            quoted = BOLD_FIGURE.findall(cell.source) if cell.cell_type == "markdown" else []
            yield from (f"cell {number} says {figure}" for figure in quoted if not numbers(figure) <= shown)


@pytest.mark.parametrize("number", NUMBERS)
def test_quoted_figures_are_printed(number):
    assert not list(unsupported(read(number).cells)), f"lecture {number} does not print these"


def test_a_drifted_figure_is_caught():
    def section(prose, output):
        return [
            new_markdown_cell(f"## A\n{prose}"),
            new_code_cell(outputs=[new_output("stream", text=output)]),
        ]

    assert not list(unsupported(section("**290.5**, in room 214 and lecture 07", "mean 290.5")))
    assert list(unsupported(section("**290.5**", "mean 290.6"))) == ["cell 1 says 290.5"]
    assert list(unsupported(section("", "45") + section("**45**", "44"))) == ["cell 3 says 45"]


@pytest.mark.parametrize("number", NUMBERS)
def test_stored_from_one_clean_run(number):
    code = [cell for cell in read(number).cells if cell.cell_type == "code"]
    check_stored_run(read(number))
    assert not [out for cell in code for out in cell.outputs if out.get("name") == "stderr" or "ename" in out]
