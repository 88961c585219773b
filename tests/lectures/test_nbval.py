"""nbval can fail, and the stored outputs are not an accident of this CPU."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from classroom.publish.store import changes, store
from tests.helpers.notebooks import NUMBERS, path_of, pytest_on

SURVIVES_INTERRUPT = "import time\ntry:\n    time.sleep(60)\nexcept KeyboardInterrupt:\n    print(42)"


def saved(folder, source, text="42\n", count=1):
    outputs = [new_output("stream", text=text)] if count else []
    cells = [new_code_cell(source, execution_count=count, outputs=outputs)]
    nbformat.write(new_notebook(cells=cells), folder / "sample.ipynb")
    return folder / "sample.ipynb"


def test_a_true_notebook_passes(tmp_path):
    assert pytest_on(saved(tmp_path, "print(6 * 7)\n'hidden by the semicolon';")).returncode == 0


@pytest.mark.elsewhere
@pytest.mark.parametrize(
    ("source", "stored", "reason"),
    [
        ("print(6 * 7)", {"text": "43\n"}, "outputs differ"),
        ("print(6 * 7)", {"count": None}, "No stored output"),
        ("import time; time.sleep(60)", {}, "Timeout"),
        (SURVIVES_INTERRUPT, {}, "Timed out"),
        ("# NBVAL_IGNORE_OUTPUT\nprint(1)", {}, "ignored"),
        ("# NBVAL_SKIP\nprint(1)", {}, "skipped"),
    ],
)
def test_a_false_notebook_fails(tmp_path, source, stored, reason):
    timeout = ["--nbval-cell-timeout=2"] if "sleep" in source else []
    result = pytest_on(saved(tmp_path, source, **stored), *timeout)
    assert result.returncode == 1
    assert reason in result.stdout


@pytest.mark.elsewhere
@pytest.mark.parametrize("number", NUMBERS)
def test_stored_outputs_hold_on_another_computer(number, another_computer):
    result = pytest_on(path_of(number), **another_computer)
    assert result.returncode == 0, result.stdout


def test_changes_names_the_cell_and_both_numbers(tmp_path):
    path = saved(tmp_path, "print('mean', 6 * 7); print('same')", text="mean 43\nsame\n")
    assert list(changes(path)) == ["sample.ipynb, cell 1: 'mean 43' is now 'mean 42'"]


def test_storing_twice_changes_nothing(tmp_path):
    source = """from lectures import kit
curve = kit.LiveCurve(3, 10.0)
curve.draw([1.0, 2.0, 3.0])
print(1, flush=True)
print(2)
kit.plot_histogram([10, 60])"""
    path = saved(tmp_path, source, count=None)
    notebook = nbformat.read(path, 4)
    notebook.cells[0].metadata.slideshow = {"slide_type": "slide"}
    nbformat.write(notebook, path)
    assert store(path) and "slide_type" in path.read_text(encoding="utf-8")
    written = path.stat().st_mtime_ns
    assert not store(path)
    assert path.stat().st_mtime_ns == written
