"""The checks as they leave for students: the same marks, no answer, and room for a lecturer's own."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from lectures.cli import students_zip
from tests.helpers.handins import CORRECT, edited
from tests.helpers.notebooks import ROOT
from tests.lectures.cli.test_student_zip import CHECKS
from tests.throw_sim.test_cup_exercise import GRADIENTS, MISTAKES, inline
from throw_sim import grade

FILES = {name: text for name, text in students_zip.files(range(1, 10)).items() if name.startswith(CHECKS)}


def python(folder, *arguments, text=""):
    """What a Python prints when this folder is its only copy of the course."""
    variables = os.environ | {"PYTHONPATH": str(folder)}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=variables, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    for name, content in students_zip.files(range(1, 10)).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    assert str(folder) in python(folder, "-c", "import classroom; print(classroom.__file__)")
    return folder


def test_no_file_holds_a_model_or_a_hidden_case():
    lecturers = re.compile(r"@model_answer|def model\b|def estimate\b|Slip\(\s*\"|HIDDEN")
    assert [name for name, content in FILES.items() if lecturers.search(content.decode())] == []


def test_no_function_earns_a_point_as_an_answer(unpacked):
    modules = [name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for name in FILES]
    modules += ["throw_sim.pictures", "lectures.kit.explained", "lectures.kit.planted"]
    script = """
import importlib, inspect, sys
from classroom.marking.side_effects import without_side_effects
from lectures import checks

members = [value for name in sys.argv[1:] for value in vars(importlib.import_module(name)).values()]
functions = {inspect.unwrap(f) for f in members if inspect.isfunction(f) and f.__module__ in sys.argv}
assert len(functions) > 50
for exercise in [getattr(checks, name) for name in dir(checks)]:
    for check in exercise.checks:
        for function in functions if hasattr(check, "cases") else []:
            with without_side_effects():
                wrong = check.wrong(check.collect({check.function: function}))
            if not wrong:
                print(function, "passes", check.name)
"""
    assert python(unpacked, "-c", script, *modules) == ""


def test_the_cup_gives_the_same_reports_from_the_zip_and_needs_no_torch(unpacked):
    blank = GRADIENTS["right"], GRADIENTS["blank"]
    sources = [CORRECT, edited(*inline()), edited(*inline(), *blank)]
    sources += [edited(old, new) for _, name, old, new in MISTAKES if name != "uses the check's code"]
    script = """
def report(source):
    from throw_sim import grade
    namespace = {}
    exec(source, namespace)
    return repr(grade(*map(namespace.get, grade.functions)))
"""
    there = (
        "import json, sys\nprint(json.dumps([*map(report, json.load(sys.stdin)), 'torch' in sys.modules]))"
    )
    *reports, torch_loaded = json.loads(python(unpacked, "-c", script + there, text=json.dumps(sources)))
    here = {}
    exec(script, here)
    assert reports == [here["report"](source) for source in sources]
    assert reports[0].startswith("Score: 3 of 3") and not torch_loaded


def test_class_gradings_cases_stay_with_the_lecturer(unpacked):
    script = """
from throw_sim import grade
gradient, updates, _ = grade.for_lecturer().checks
print(len(gradient.cases), len(updates.runs))
"""
    cases, runs = map(int, python(unpacked, "-c", script).split())
    gradient, updates, _ = grade.for_lecturer().checks
    assert cases < len(gradient.cases) and runs < len(updates.runs)


def test_a_lecturer_adds_the_exercise_that_the_manual_shows(tmp_path):
    for package in ["classroom", "lectures", "throw_sim"]:
        shutil.copytree(ROOT / package, tmp_path / package)
    manual = (ROOT / "docs/exercises.md").read_text("utf-8")
    example = re.search(r"```python\n(# (lectures/exercises/\w+.py).*?)```", manual, re.S)
    (tmp_path / example[2]).write_text(example[1], encoding="utf-8")
    answer = "def discounted_return(rs, gamma):\n    return sum(gamma**t * r for t, r in enumerate(rs, {}))\n"
    (tmp_path / "class").mkdir()
    for start, student in enumerate(["ana", "ben"]):
        check = "from lectures import checks\nprint(checks.check_discounted_return(discounted_return))"
        (tmp_path / f"class/{student}.py").write_text(answer.format(start) + check)
    assert "Score: 2 of 2" in python(tmp_path, "class/ana.py")
    summary = python(tmp_path, "-m", "lectures", "grade", "class")
    assert re.search(r"ana +2\nben +0 +first reward discounted", summary)
