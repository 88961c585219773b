"""`python -m lectures COMMAND`. In the course's folder, it first sets up .venv and moves into it."""

import os
import sys


def main() -> int:
    if tuple(sys.version_info) < (3, 11):
        return sys.exit("This course needs Python 3.11 or newer. Name one, as in: make lab PYTHON=python3.11")
    # `python -m` looks in the current folder first, where a student's random.py could be lying.
    sys.path[0] = root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    import subprocess
    from pathlib import Path

    from classroom.environment import python_for

    from . import HERE, MASTERS
    from .unpacking import take_in_new_zips

    if "--help" in sys.argv or "-h" in sys.argv:  # which installs nothing
        python = None
    elif take_in_new_zips(Path(root)):  # start again, since this process has loaded the old code
        python = Path(sys.executable)
    else:
        python = python_for(Path(root))
    if python:
        command = [str(python), "-m", "lectures", *sys.argv[1:]]
        return subprocess.call(command) if os.name == "nt" else os.execv(python, command)
    if os.path.exists(os.path.join(root, "requirements.txt")):
        # Kernels need this where Python skips .venv's path file, as it does once iCloud has hidden it.
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
    if MASTERS == HERE:  # not a students' zip
        from . import lecturer

        return lecturer.main()
    from . import commands

    return commands.main()


if __name__ == "__main__":
    sys.exit(main())
