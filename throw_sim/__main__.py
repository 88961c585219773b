"""`python -m throw_sim grade ...` is another name for `python -m lectures grade ... --only 4`."""

import os
import runpy
import sys

if __name__ == "__main__":
    if sys.argv[1:2] != ["grade"] or any(argument.startswith("--only") for argument in sys.argv):
        sys.exit(__doc__)
    # `python -m` looks in the current folder first, where a student's random.py could be lying.
    sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    sys.argv += ["--only", "4"]
    runpy.run_module("lectures", run_name="__main__")
