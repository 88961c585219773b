"""The students' edition for Colab: the same notebook under a cell that sets the course up."""

import copy

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

SET_UP = """\
# @title Run this first: it sets the course up on Colab
import importlib.util
import pathlib
import subprocess
import sys
import urllib.request
import zipfile

ADDRESS = {address!r}  # of the course's zip; if empty, you are asked to upload it


def course_zips():
    zips = filter(zipfile.is_zipfile, pathlib.Path().glob("*.zip"))
    wanted = "{folder}/lectures/originals/{name}"
    return [path for path in zips if wanted in zipfile.ZipFile(path).namelist()]


if "google.colab" in sys.modules:
    if ADDRESS:
        urllib.request.urlretrieve(ADDRESS, "course.zip")
    elif not course_zips():
        print("Choose the course's zip.")
        importlib.import_module("google.colab.files").upload()
    if not course_zips():
        raise SystemExit("That is not a course zip with this lecture in it.")
    newest = max(course_zips(), key=lambda path: path.stat().st_mtime)
    zipfile.ZipFile(newest).extractall("course")
    sys.path.insert(0, str(pathlib.Path("course/{folder}").resolve()))
    if not importlib.util.find_spec("scienceplots"):  # Colab has all the rest
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*pip, "{style}"], check=True)
    importlib.invalidate_caches()"""


def for_colab(edition: NotebookNode, name: str, folder: str, address: str, style: str) -> NotebookNode:
    notebook = copy.deepcopy(edition)
    source = SET_UP.format(address=address, folder=folder, name=name, style=style)
    notebook.cells.insert(0, new_code_cell(source, id="colab", metadata={"cellView": "form"}))
    return notebook
