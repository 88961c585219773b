"""Interrupts and waits, in a real kernel."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from classroom.publish.masters import visible_outputs
from classroom.publish.store import store
from lectures.kit import warm_up
from tests.helpers.notebooks import NUMBERS, pytest_on, read, run

START = "import signal, time\nfrom lectures import kit\nkit.use_style()\nkit.guard_cells()"


def outputs_of(*sources):
    cells = [new_code_cell(source) for source in [START, *sources]]
    return [visible_outputs(cell) for cell in run(new_notebook(cells=cells), allow_errors=True).cells[1:]]


def test_a_stopped_cell_gives_one_line_and_leaves_no_result():
    interrupted = """
def helper():
    return "kept"
half = [1]
kit.plot_histogram([1, 2])
signal.raise_signal(signal.SIGINT)
old = "new"
"""
    _, stopped, half, old, kept, diverged, other, typo, again = outputs_of(
        "old, other = 'last experiment', 1",
        interrupted,
        "print(half)",
        "print(old)",
        "print(helper(), other)",
        "raise kit.Diverged()\nother = 2",
        "print(other)",
        "print(never_defined)",
        "old = 'rerun'\nprint(old)",
    )
    assert [out.traceback for out in stopped] == [["Interrupted. Run the cell again to start afresh."]]
    assert len(diverged[0].traceback) == 1 and "`never_defined` is not defined" in typo[0].evalue
    for [error] in [half, old, other, typo]:
        assert len(error.traceback) == 1 and "Rerun the cell" in error.evalue
    assert (kept[0].text, again[0].text) == ("kept 1\n", "rerun\n")


def test_a_cell_that_fails_for_any_reason_leaves_none_of_its_variables():
    failures = [
        "result = 2\n1 / 0",
        "kit.check_rate(-3e-3)\nresult = 2",
        "%%time\nfor result in [2]: 1 / 0",
        "result = (2",
        "def result(:",
        "[signal.raise_signal(signal.SIGINT) for seed in [1]]\nresult = 2",
    ]
    look = "print('result' in dir(), seed)"
    outputs = outputs_of(*(cell for failure in failures for cell in ["result = seed = 1", failure, look]))
    assert [output[0].text for output in outputs[2::3]] == ["False 1\n"] * len(failures)


def test_tab_completes_every_name_of_the_kit():
    program = """
from IPython.core.completer import provisionalcompleter
with provisionalcompleter():
    print(sorted(found.text for found in get_ipython().Completer.completions("kit.", 4)))"""
    [[offered]] = outputs_of(program)
    assert all(f"'{name}'" in offered.text for name in ["what_if", "Policies", "train", "plot_strip"])


def test_a_wait_shows_its_progress_and_leaves_nothing(tmp_path):
    slow = """
shown, publish = [], get_ipython().display_pub.publish
get_ipython().display_pub.publish = lambda data, **rest: (shown.append(data), publish(data, **rest))
for second in kit.progress(range(2), "naps"):
    print(second, flush=True)
    time.sleep(1.5)
print(any("1 of 2 naps" in data.get("text/plain", "") for data in shown))
"""
    path = tmp_path / "slow.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(START), new_code_cell(slow)]), path)
    store(path)
    assert [output.get("text") for output in nbformat.read(path, 4).cells[1].outputs] == ["0\n1\nTrue\n"]
    assert pytest_on(path).returncode == 0


@pytest.mark.parametrize("number", NUMBERS)
def test_every_lecture_is_guarded(number):
    assert any("guard_cells()" in cell.source for cell in read(number).cells if cell.cell_type == "code"), (
        "A lecture's first cell calls `kit.guard_cells()`."
    )


def test_the_kernels_are_compiled_once_and_again_after_an_edit(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(warm_up, "KERNELS", tmp_path)
    monkeypatch.setattr(warm_up.subprocess, "call", lambda *_, **__: calls.append(1) or 0)
    for source in ["one", "one", "two"]:
        (tmp_path / "kernel.py").write_text(source)
        warm_up.jit.folder_crc.cache_clear()
        warm_up.compile_once()
    assert len(calls) == 2
