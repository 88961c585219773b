"""The rule itself: a saved file gets the mark that its own check shows in a real kernel."""

import random
import re
import subprocess
import sys

import nbformat
import pytest
from nbconvert import PythonExporter
from nbformat.v4 import new_code_cell, new_notebook

from classroom.publish.editions import edition_of
from tests.classroom.handins.test_grade_command import read_rows
from tests.helpers.notebooks import path_of, printed, read, run

SCRATCH = [
    "1 / 0",
    "def oops(:",
    "%time x = 1",
    "sum = 0",
    "np = None",
    "import matplotlib.pyplot as plt; plt.plot([1, 2]); plt.show()",
    "SCALE = 1",
    "SCALE = 2",
    "def setup():\n    global SCALE\n    SCALE = 1\nsetup()",
    "import asyncio\nawait asyncio.sleep(0)\nSCALE = 1",
    "train = train(3)",
    "def policy_gradient(*given): return given[2] * 0",
]
IN_ANSWERS = {
    "04": [
        ("sigma**2", "sigma"),
        ("sigma**2", "sigma**2 / SCALE"),
        (" * decay**k", ""),
        ("def reinforce", "%%time\ndef reinforce"),
        ("    mu = np.array", "    global calls\n    calls += 1\n    mu = np.array"),
        ("len(mu)", "len(sample[0])"),  # a name that one of the lecture's own cells sets
        ("rewards.mean()", "sum(rewards) / len(rewards)"),
        ("    return mu", "    display(mu)\n    return mu"),
    ],
    "05": [
        ("gamma * target", "gamma * target * SCALE"),
        ("min(n,", "min(n + 1,"),
        ("return target", "return np.float32(target)"),
    ],
}


def handin(number, seed):
    """The student edition, answered, after some ordinary edits. Returns it and the place of its check."""
    rng, notebook = random.Random(seed), edition_of(path_of(number), "student")
    edits = rng.sample(IN_ANSWERS[number], rng.randint(0, 2))
    for cell, master in zip(notebook.cells, read(number).cells, strict=True):
        if "exercise" in cell.metadata.get("tags", []):
            cell.source = master.source
            for old, new in edits:
                cell.source = cell.source.replace(old, new)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    code[0].source = re.sub(r"SEEDS = .*", "SEEDS = range(1)", code[0].source) + "\ncalls = 0"
    check = next(cell for cell in code if re.match(r"grade\(|checks\.check", cell.source))
    code = [cell for cell in code if cell is check or cell.source != check.source]
    for source in rng.sample(SCRATCH, 4):
        code.insert(rng.randint(1, len(code)), new_code_cell(source))
    return new_notebook(cells=code), code.index(check)


@pytest.mark.elsewhere
@pytest.mark.parametrize(("number", "count"), [("04", 30), ("05", 3)])
def test_the_saved_file_s_mark_is_the_kernel_s(tmp_path, number, count):
    session, checks = [], {}
    for seed in range(count):
        notebook, place = handin(number, seed)
        nbformat.write(notebook, tmp_path / f"notebook{seed}.ipynb")
        (tmp_path / f"script{seed}.py").write_text(
            PythonExporter().from_notebook_node(notebook)[0], encoding="utf-8"
        )
        session += [
            new_code_cell(source)
            for source in ["%reset -f", *(cell.source for cell in notebook.cells[: place + 1])]
        ]
        checks[seed] = len(session) - 1
    cells = run(new_notebook(cells=session), allow_errors=True).cells
    texts = {seed: printed(cells[place]) for seed, place in checks.items()}
    # If `train = train(3)` fails, the kernel forgets `train`, and its check then shows no mark to compare.
    texts = {seed: text for seed, text in texts.items() if "`train` is not defined" not in text}
    shown = {seed: re.match(r"Score: (\d)", text)[1] for seed, text in texts.items()}
    assert len(shown) > 0.8 * count

    command = [
        sys.executable,
        "-m",
        "lectures",
        "grade",
        ".",
        "--only",
        str(int(number)),
        "--csv",
        "marks.csv",
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    rows = read_rows(tmp_path / "marks.csv")
    assert {seed: rows[f"notebook{seed}.ipynb"]["score"] for seed in shown} == shown
    assert {seed: rows[f"script{seed}.py"]["score"] for seed in shown} == shown
    assert number != "04" or len(set(shown.values())) > 1
