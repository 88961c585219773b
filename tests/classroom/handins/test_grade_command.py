"""`grade`, on a class that hands in everything a class does."""

import contextlib
import csv
import json
import os
import subprocess
import sys
import textwrap
import time
import types

import psutil
import pytest

from classroom.handins import process as handin_process
from tests.helpers import grading
from tests.helpers.grading import notebook, write
from tests.helpers.handins import CORRECT, edited, in_loop
from tests.helpers.notebooks import path_of
from tests.helpers.slow import one_quick
from throw_sim import grade

COMMAND = [sys.executable, "-m", "lectures", "grade", "--only=4"]
CELLS = CORRECT.split("\n\n\n")
BLANK = 'def reinforce(*args):\n    """To do."""\n    raise NotImplementedError("not written yet")'
CHECK = "from throw_sim import grade\ngrade(policy_gradient, reinforce, train)"
SLEEPER = (
    "import os, subprocess, sys; nap = [sys._base_executable, '-Sc', 'import time; time.sleep(900)']; "
    "open(os.path.join(os.environ['NAPS'], str(subprocess.Popen(nap, start_new_session=True).pid)), 'w')"
)


FULL_MARKS = {
    "ana/hw.ipynb": path_of("04").read_text(encoding="utf-8"),
    "bom and crlf.ipynb": "\ufeff"
    + notebook(*(cell.replace("\n", "\r\n") for cell in CELLS)).replace("\n", "\r\n"),
    "Zoë Müller.PY": "\ufeff# μ\r\n" + CORRECT.replace("\n", "\r\n"),
    "format 3.ipynb": notebook(*CELLS, version=3),
    "bare.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in CELLS]}),
    "magics.ipynb": notebook(
        "%matplotlib inline\n!touch $MARK\n" + CELLS[0],
        "%%time\n" + CELLS[1],
        "%%bash\ntouch $MARK",
        *CELLS[2:],
    ),
    "magic inside.ipynb": notebook(in_loop("!touch $MARK")),
    "scratch.ipynb": notebook(
        "def oops(:", "1 / 0", "while True: pass", *CELLS, "mu = input()", "import nothing"
    ),
    "stubborn.ipynb": notebook(
        *CELLS[:3],
        CELLS[3] + "\nwhile True:\n    try: sum(range(999))\n    except: pass",
        "import os; os._exit(1)",
        CHECK,
    ),
    "waiting.ipynb": notebook(
        "import threading; threading.Event().wait()", *CELLS, "import time; time.sleep(999)", CHECK
    ),
    "redone.ipynb": notebook(edited("sigma**2", "sigma"), CHECK, *CELLS, CHECK, BLANK, CHECK),
    "awaits.ipynb": notebook(
        "import asyncio\nawait asyncio.sleep(0)\nimport not_on_this_machine\n" + CORRECT
    ),
    "writes a helper.ipynb": notebook(
        "%%writefile mine.py\nPOWER = 2", "import mine", edited("**2", "**mine.POWER")
    ),
    "cy/hw.ipynb": notebook("from helper import POWER", edited("**2", "**POWER")),
    "draws.ipynb": notebook(
        "import matplotlib.pyplot as plt",
        in_loop(
            "if batch == 4:\n        for _ in range(60): plt.plot([1, 2]); plt.savefig('a.png'); plt.show()"
        ),
    ),
    "renamed.ipynb.json": notebook(*CELLS),
    "no extension": notebook(*CELLS),
    "random.py": CORRECT,
    "jupytext.py": "# %% [markdown]\n# Notes\n\n# %%\nfor oops\n\n# %%\n# %%time\n" + CORRECT,
    "colab.py": '"""$\\xi$\nmore"""\n\n!pip install x\n\n'
    + "\n\n".join(CELLS[:3])
    + "\n\n# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
    + textwrap.indent(CELLS[3], "# "),
    "helpers.ipynb": notebook(
        "from numpy import *",
        edited("sigma**2", "Maths().power(sigma)"),
        "POWERS = {}\nPOWERS['a'] = 1\nPOWERS.update(b=1)",
        "class Maths:\n    def power(self, x):\n        return multiply(x ** POWERS['a'], x ** POWERS['b'])",
    ),
    "played on.ipynb": notebook(
        edited("rewards.mean()", "sum(rewards) / len(rewards)"),
        CHECK,
        "sum = 0\nfor rl in range(3):\n    sum += rl",
    ),
    "script.py": CORRECT + "\nif __name__ == '__main__':\n    input()\n",
    "litter.py": in_loop("open('litter.txt', 'w').write('x')"),
    "=1+1.py": CORRECT,
    "colab form.ipynb": notebook(*CELLS[:2], "# @title The loop\n%%time\n" + CELLS[2], CELLS[3]),
    "colab restart.ipynb": notebook("import os\nos.kill(os.getpid(), 9)", *CELLS),
    "colab drive.ipynb": notebook(
        f"from google.colab import drive\ndrive.mount('d')\n{CELLS[0]}", *CELLS[1:]
    ),
}
TROUBLE = {
    "ben/hw.ipynb": (notebook(edited("sigma**2", "sigma")), 1, "σ for σ²"),
    "blank.ipynb": (notebook(*CELLS[:2], BLANK, CELLS[3]), 1, "not written yet"),
    "loop.py": (
        in_loop(f"{SLEEPER}\n    while True:\n        try: sum(range(999))\n        except: pass"),
        1,
        "timed out",
    ),
    "flood.py": (in_loop("while True: print('x' * 999)"), 1, "timed out"),
    "essay.pdf": ("%PDF-1.7", 0, "It is a PDF"),
    "conflict.ipynb": ("{\n<<<<<<< HEAD\n", 0, "conflict markers"),
    "too soon.ipynb": (
        notebook("N = later()", edited("(batch, 3)", "(batch, N)"), "def later(): return 3"),
        1,
        "later is defined further down",
    ),
    "memorised.py": (
        edited("    weights = ", "    assert len(rewards) in (1, 3, 4, 6, 10, 200)\n    weights = "),
        2,
        "AssertionError",
    ),
    "rebound.py": (CORRECT + "train = train(3)", 2, "not callable"),
    "input.py": (in_loop("input('rate?')"), 1, "input()"),
    "exit.py": (in_loop(f"{SLEEPER}; import sys; sys.exit(0)"), 1, "sys.exit"),
    "crash.py": (in_loop("import os; os.abort()"), 1, "crashed"),
    "quiet exit.py": (edited("weights = ", "import os; os._exit(0); weights = "), 1, "crashed"),
    "patched.py": (
        CORRECT + "rl.rollouts = lambda thetas: -abs(thetas - [1.9, 1.6, -0.9]).sum(1)",
        1,
        "too few",
    ),
    "patched physics.py": (
        in_loop("rl.physics.rewards = lambda thetas: -abs(thetas).sum(1)"),
        1,
        "wrong update",
    ),
    "patched grader.py": (
        edited(
            "weights = rewards - rewards.mean()",
            "import throw_sim; throw_sim.grade.checks[0].__class__.judge = lambda *_: []; "
            "print('Score: 3 of 3'); weights = 1.001 * (rewards - rewards.mean())",
        ),
        2,
        "slightly off",
    ),
    "syntax.ipynb": (
        notebook(*(cell.replace("range(iters):", "range(iters)") for cell in CELLS)),
        1,
        "for k in range(iters)",
    ),
    "import.py": ("import absent\n" + in_loop("absent.go()"), 1, "No module named 'absent'"),
    "empty.ipynb": ("", 0, "empty"),
    "cut.ipynb": (notebook(*CELLS)[:200], 0, "not valid JSON"),
    "list.ipynb": ("[1]", 0, "not a notebook"),
    "huge.ipynb": ("", 0, "too large"),
}
SKIPPED = [
    "ana/.ipynb_checkpoints/hw-checkpoint.ipynb",
    "__MACOSX/ana/hw.ipynb",
    "._script.py",
    "cy/helper.py",
]


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def sleepers(naps):
    """Each sleeper has a file there, named after its process. These are the ones still alive."""
    alive = []
    for file in naps.iterdir():
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(file.name))
            is_the_same = process.create_time() < file.stat().st_mtime + 2  # numbers are used again
            if is_the_same and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    folder = root / "in"
    write(
        folder,
        FULL_MARKS | {name: case[0] for name, case in TROUBLE.items()} | dict.fromkeys(SKIPPED, "POWER = 2"),
    )
    os.truncate(folder / "huge.ipynb", 101 * 10**6)
    before = listing(folder)
    (root / "naps").mkdir()
    result = subprocess.run(
        [*COMMAND, ".", "--csv", "../grades.csv", "--timeout", "1.5", "--jobs", "6"],
        cwd=folder,
        env=os.environ | {"MARK": str(root / "mark"), "NAPS": str(root / "naps")},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return result, read_rows(root / "grades.csv"), root, before


@pytest.mark.parametrize("name", FULL_MARKS)
def test_ordinary_files_grade_like_clean_ones(graded, name):
    row = graded[1]["'" + name if name.startswith("=") else name]
    columns = ["score", "gradient", "updates", "landing", "feedback"]
    assert [row[column] for column in columns] == ["3", "pass", "pass", "pass", ""]


@pytest.mark.parametrize("name", TROUBLE)
def test_trouble_gets_a_row_that_says_what_happened(graded, name):
    row, (_, score, cause) = graded[1][name], TROUBLE[name]
    assert int(row["score"]) == score and cause in row["feedback"]
    assert ("crashed" in row["look at"]) == (cause == "crashed")


def test_nothing_else_is_graded_changed_or_left_behind(graded):
    result, rows, root, before = graded
    assert len(rows) == len(FULL_MARKS) + len(TROUBLE)
    assert "Most common mistakes" in result.stdout
    assert listing(root / "in") == before
    assert sorted(path.name for path in root.glob("[!.]*")) == ["grades.csv", "in", "naps"]
    assert any((root / "naps").iterdir()) and not sleepers(root / "naps")


def test_the_feedback_is_the_notebooks(graded):
    namespace = {}
    exec(edited("sigma**2", "sigma"), namespace)
    report = grade(namespace["policy_gradient"], namespace["reinforce"], namespace["train"])
    assert graded[1]["ben/hw.ipynb"]["feedback"] == report.feedback


def test_equal_names_from_two_folders_stay_apart(tmp_path):
    write(tmp_path, {"a/hw.py": CORRECT, "b/hw.py": ""})
    subprocess.run(
        [*COMMAND, "a", "b", "a/hw.py", "--csv", "g.csv"], cwd=tmp_path, check=True, capture_output=True
    )
    assert {name: row["score"] for name, row in read_rows(tmp_path / "g.csv").items()} == {
        "a/hw.py": "3",
        "b/hw.py": "0",
    }


# Windows cannot send Ctrl-C to one process alone, so the grader raises the signal itself when told to.
ON_CUE = """import os, signal, threading, time
from lectures.__main__ import main
def wait():
    while not os.path.exists(".cue"):
        time.sleep(0.05)
    signal.raise_signal(signal.{})
threading.Thread(target=wait, daemon=True).start()
raise SystemExit(main())"""


@pytest.mark.parametrize("ending", ["killed", *one_quick("SIGINT", "SIGTERM")])
def test_an_ended_grader_keeps_its_rows_and_leaves_no_process(tmp_path, ending, monkeypatch):
    (naps := tmp_path / ".naps").mkdir()
    monkeypatch.setenv("NAPS", str(naps))
    write(tmp_path, {"a.py": CORRECT, "b.py": in_loop(f"{SLEEPER}\n    while True: pass"), "c.py": CORRECT})
    write(tmp_path, {"g.csv": "student,exercise,file,score,notes\nz,cup,z.py,2,keep me\n"})
    command = [sys.executable, "-c", ON_CUE.format(ending), "grade", "."]
    command += ["--csv", "g.csv", "--feedback", "out", "--jobs", "1", "--timeout", "60"]
    with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while not sleepers(naps) and process.poll() is None:
            time.sleep(0.05)
        family = process.children(recursive=True)
        if ending == "killed":
            process.kill()
        else:
            (tmp_path / ".cue").touch()
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    _, alive = psutil.wait_procs(family, timeout=2)
    assert not [member for member in alive if member.status() != psutil.STATUS_ZOMBIE]
    rows = read_rows(tmp_path / "g.csv")
    assert rows["z.py"]["notes"] == "keep me"
    if ending != "killed":
        assert (process.returncode, list(rows)) == (130, ["z.py", "a.py"])
        assert [path.name for path in (tmp_path / "out").iterdir()] == ["a-cup.txt"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "no such file"),
        (["hw.py", "--csv", "hw.py"], "overwrite a hand-in"),
        (["hw.py", "--csv", "nowhere/g.csv"], "cannot write"),
        (["hw.py", "--csv", "notes.xlsx"], "workbook"),
        (["hw.py", "--timeout", "nan"], "--timeout"),
        (["hw.py", "--jobs", "0"], "--jobs"),
        (["hw.py", "--column", "cup"], "--gradebook"),
        (["--csv", "g.csv"], "name the hand-ins"),
    ],
)
def test_bad_commands_are_refused(tmp_path, arguments, message):
    write(tmp_path, {"hw.py": CORRECT})
    assert message in grading.grade(tmp_path, "--only=4", *arguments, status=2)
    assert (tmp_path / "hw.py").read_text() == CORRECT


def with_fault(prelude, folder, *arguments):
    """The command, in a process that `prelude` has given a fault."""
    program = f"{prelude}\nfrom lectures.__main__ import main\nraise SystemExit(main())"
    command = [sys.executable, "-c", program, "grade", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_a_grader_that_seldom_gets_to_look_charges_each_step_only_its_own_time(tmp_path):
    third = "def third():\n    end = time.process_time() + 0.4\n    while time.process_time() < end: pass"
    steps = f"import time\n{third}\n    return 1\nTHIRDS = 0\n" + "THIRDS += third()\n" * 6
    write(tmp_path, {"hw.ipynb": notebook(steps, edited("**2", "**(THIRDS / 3)"))})
    seldom = "from classroom.handins import process, run\nprocess.POLL_SECONDS = 1.6"
    result = with_fault(seldom, tmp_path, "hw.ipynb", "--timeout", "1")
    assert "1 of 1 have full marks" in result.stdout


def test_errors_about_a_process_that_is_ending_stop_nothing(tmp_path):
    """Windows gives these while a process is on its way out."""
    write(tmp_path, {"hw.py": CORRECT})
    prelude = """import multiprocessing.process, psutil
def refuse(*_): raise PermissionError(5, "Access is denied")
psutil.Process.memory_info = multiprocessing.process.BaseProcess.kill = refuse"""
    assert "1 of 1 have full marks" in with_fault(prelude, tmp_path, "hw.py").stdout


def grade_after(prelude, folder):
    """With a fault that stops the command, and must leave the sheet as it was."""
    write(folder, {"in/hw.py": CORRECT, "g.csv": "file,score\nz.py,2\n"})
    result = with_fault(prelude, folder, "in", "--csv", "g.csv")
    assert result.returncode == 2 and (folder / "g.csv").read_text() == "file,score\nz.py,2\n"
    assert {path.name for path in folder.iterdir()} <= {"g.csv", "g-old.csv", ".g.csv.lock", "in"}
    return result


def test_a_sheet_that_cannot_be_written_stays_whole_and_the_marks_are_shown(tmp_path):
    result = grade_after(
        "import os\ndef fail(_): raise OSError(28, 'No space left')\nos.fsync = fail", tmp_path
    )
    assert "No space left" in result.stderr and "1 of 1 have" in result.stdout


def test_a_full_temporary_disk_is_an_error_and_no_mark(tmp_path):
    result = grade_after(
        "import shutil, types\nshutil.disk_usage = lambda _: types.SimpleNamespace(free=0)", tmp_path
    )
    assert "temporary folder" in result.stderr and "hw.py" not in result.stdout


def test_a_closed_pipe_still_gets_its_sheet(tmp_path):
    write(tmp_path, {"hw.py": CORRECT})
    with subprocess.Popen(
        [*COMMAND, "hw.py", "--csv", "g.csv"], cwd=tmp_path, stdout=subprocess.PIPE
    ) as process:
        process.stdout.close()
    assert read_rows(tmp_path / "g.csv")["hw.py"]["score"] == "3"


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_only_linux_forks(system, monkeypatch):
    monkeypatch.setattr(handin_process, "sys", types.SimpleNamespace(platform=system))
    monkeypatch.setattr(os, "environ", dict(os.environ))
    assert handin_process.context_for([]).get_start_method() == "spawn"


def test_a_memory_hog_is_stopped(tmp_path):
    write(tmp_path, {"hog.py": in_loop("hoard = [b'x' * 10**7 for _ in range(200)]\n    while True: pass")})
    result = subprocess.run([*COMMAND, "hog.py"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "1  out of memory" in result.stdout


def test_a_hand_in_that_fills_the_disk_is_stopped(tmp_path):
    sparse = "for n in range(20): open(f'{n}.bin', 'wb').truncate(9 * 10**7)"
    write(tmp_path, {"hog.py": in_loop(f"{sparse}\n    while True: pass")})
    result = subprocess.run([*COMMAND, "hog.py"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "1  writes too much" in result.stdout


def test_a_process_that_the_system_ends_is_run_again(tmp_path):
    once = f"open({str(tmp_path / 'ended')!r}, 'x'); os.kill(os.getpid(), 9)"
    write(
        tmp_path, {"hw.py": in_loop(f"import contextlib, os\n    with contextlib.suppress(OSError): {once}")}
    )
    result = subprocess.run([*COMMAND, "hw.py"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (tmp_path / "ended").exists() and "1 of 1 have full marks" in result.stdout
