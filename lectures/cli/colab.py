"""The students' edition for Colab: the same notebook under a cell that sets the course up."""

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from classroom.publish.copies import stamped

from .unpacking import FOLDER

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


def for_colab(edition: NotebookNode, name: str, address: str, style: str) -> NotebookNode:
    notebook = stamped(edition)  # so that it takes corrections, if it is brought back into work/
    source = SET_UP.format(address=address, folder=FOLDER, name=name, style=style)
    notebook.cells.insert(0, new_code_cell(source, id="colab", metadata={"cellView": "form"}))
    return notebook
