"""`python -m lectures COMMAND`. In the course's folder, it first sets up .venv and moves into it."""

import os
import sys


def main() -> int:
    if tuple(sys.version_info) < (3, 11):
        return sys.exit("This course needs Python 3.11 or newer. Name one, as in: make lab PYTHON=python3.11")
    # `python -m` looks in the current folder first, where a student's random.py could be lying.
    sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    import importlib
    import subprocess

    from classroom import ROOT
    from classroom.environment import python_for

    from . import IN_STUDENTS_ZIP
    from .cli.unpacking import take_in_new_zips

    python: object = None
    if not {"--help", "-h"} & set(sys.argv):  # which installs nothing
        # After a new zip, start again: this process has loaded the old code.
        python = sys.executable if IN_STUDENTS_ZIP and take_in_new_zips(ROOT) else python_for(ROOT)
    if python:
        command = [str(python), "-m", "lectures", *sys.argv[1:]]
        return subprocess.call(command) if os.name == "nt" else os.execv(command[0], command)
    if (ROOT / "requirements.txt").exists():
        # Kernels need this where Python skips .venv's path file, as it does once iCloud has hidden it.
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    commands = "for_students" if IN_STUDENTS_ZIP else "for_lecturers"
    return importlib.import_module(f"lectures.cli.{commands}").main()


if __name__ == "__main__":
    sys.exit(main())
