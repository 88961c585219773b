"""Every notebook from the students' zip, on Colab's package versions, set up by its own first cell."""

import json
import os
import shutil
import subprocess
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from classroom import environment
from lectures import notebooks
from lectures.cli import students_zip
from tests.helpers.notebooks import NUMBERS, ROOT, path_of, printed, read

pytestmark = pytest.mark.elsewhere
AS_ON_COLAB = """import shutil, sys, types
sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google.colab.files"] = types.SimpleNamespace(upload=lambda: shutil.copy({zip!r}, "a (1).zip"))"""


def colab_s_python():
    found = shutil.which(os.environ.get("COLAB_PYTHON", "python3.13"))
    if not found or subprocess.run([found, "-V"], capture_output=True).returncode:
        pytest.skip("Colab runs Python 3.13: put python3.13 on the PATH, or name one in COLAB_PYTHON")
    return found


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    python = environment.prepare(
        ROOT / ".venv-colab", ROOT / "tests/colab-requirements.txt", python=colab_s_python()
    )
    assert subprocess.check_output([python, "-V"]).startswith(b"Python 3.13"), "Delete .venv-colab."
    subprocess.run([python, "-m", "pip", "uninstall", "--yes", "scienceplots"], capture_output=True)
    kernels = tmp_path_factory.mktemp("jupyter")
    (kernels / "kernels/colab").mkdir(parents=True)
    command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernels / "kernels/colab/kernel.json").write_text(json.dumps({"argv": command, "display_name": "colab"}))
    return kernels


@pytest.mark.parametrize("number", NUMBERS)
def test_it_prints_the_same_on_colab(colab, number, monkeypatch):
    monkeypatch.setenv("JUPYTER_PATH", str(colab))
    path = colab / "student.zip"
    students_zip.build_zip(path, notebooks(), address=path.as_uri() if number == "04" else "")
    with zipfile.ZipFile(path) as archive:
        notebook = nbformat.reads(archive.read(f"policy-gradients/colab/{path_of(number).name}").decode(), 4)
    masters = read(number).cells
    for cell, master in zip(notebook.cells[1:], masters, strict=True):
        cell.source = master.source if "exercise" in cell.metadata.get("tags", []) else cell.source
    notebook.cells.insert(0, nbformat.v4.new_code_cell(AS_ON_COLAB.format(zip=str(path))))
    (content := colab / "content").mkdir(exist_ok=True)
    NotebookClient(notebook, kernel_name="colab", timeout=600, coalesce_streams=True).execute(cwd=content)
    assert list(map(printed, notebook.cells[2:])) == list(map(printed, masters))
    assert not environment.missing(
        ROOT / "tests/colab-requirements.txt", environment.packages_in(ROOT / ".venv-colab")
    )
