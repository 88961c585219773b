"""Build the zip that students get: the student edition, the two packages, and their set-up."""

import argparse
import sys
import zipfile
from pathlib import Path

from lectures import notebooks
from lectures.editions import EditionError, edition_of, file_bytes

ROOT = Path(__file__).parent.parent
NAME = "policy-gradients"
# No glob beside the notebooks, where a lecturer's exported solution could be lying.
SOURCES = [
    "pyproject.toml",
    *(f"lectures/{module}.py" for module in ["__init__", "__main__", "checks", "editions"]),
    "lectures/kit/**/*.py",
    "throw_sim/*.py",
    "throw_sim/grader/*.py",
    "throw_sim/classroom/*.py",
]


def contents() -> dict[str, bytes]:
    files = {
        path.relative_to(ROOT).as_posix(): path.read_bytes()
        for pattern in SOURCES
        for path in ROOT.glob(pattern)
    }
    files |= {f"lectures/{path.name}": file_bytes(edition_of(path, "student")) for path in notebooks()}
    return files | {
        "Makefile": (ROOT / "lab.mk").read_bytes(),
        "README.md": (ROOT / "tools/student_readme.md").read_bytes(),
        "requirements.txt": (ROOT / "requirements.txt").read_bytes().partition(b"\n# Only the lecturer")[0],
    }


def build(path: Path) -> None:
    files = contents()
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{NAME}/{name}")  # dated 1980, as make objects to times in the future
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, default=ROOT / "build" / f"{NAME}-student.zip")
    destination = parser.parse_args().path
    try:
        build(destination)
    except EditionError as error:
        sys.exit(str(error))
    print(f"written: {destination}")
