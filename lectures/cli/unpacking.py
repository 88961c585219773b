"""A new zip may be unpacked inside the course's folder, instead of over it."""

import contextlib
import shutil
from pathlib import Path

FOLDER = "policy-gradients"  # the one folder in the zip
BUILT = "lectures/originals/built.txt"  # when the zip was built, written so that later sorts last


def built(course: Path) -> str:
    return (course / BUILT).read_text(encoding="utf-8") if (course / BUILT).exists() else ""


def unpacked_inside(root: Path) -> list[Path]:
    """Oldest first. They are known by what they hold, as unpackers add and rename folders as they please."""
    found = [*root.glob("*/lectures/originals"), *root.glob("*/*/lectures/originals")]
    return sorted((originals.parent.parent for originals in found), key=built)


def take_in_new_zips(root: Path) -> bool:
    """Moves their files up, and returns whether there were any. A zip has no path where students work."""
    arrived = False
    for course in unpacked_inside(root):
        if (course / "work").exists():
            print(f"Left alone, as it has a work folder of its own: {course}", flush=True)
        elif built(course) < built(root):
            print(f"Left alone, as it is older than the course that you have: {course}", flush=True)
        else:
            shutil.copytree(course, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".venv"))
            shutil.rmtree(course)
            with contextlib.suppress(OSError):  # the folder that the unpacker added, if it is now empty
                course.parent.rmdir()
            print(f"Updated the course from {course}.", flush=True)
            arrived = True
    return arrived
