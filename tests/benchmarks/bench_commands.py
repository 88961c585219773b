"""The commands and imports as a user meets them, each in a fresh process."""

import os
import subprocess
import sys
import tempfile
from functools import partial

from .report import Result, seconds

FIRST_USE = "from lectures.kit import Policies as P; p = P([0]); p.log_prob(p.play(0)).sum().backward()"


def python(*arguments, **variables):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=os.environ | variables)


def run():
    with tempfile.TemporaryDirectory() as scratch:
        cold, warm = (seconds(partial(python, "-c", FIRST_USE, NUMBA_CACHE_DIR=scratch)) for _ in range(2))
        yield Result(
            "loading the kit and one update on CartPole, cold and warm", f"{cold:.1f} s and {warm:.1f} s"
        )
        for command, target in [("copy", "copies"), ("student", "course.zip"), ("handouts", "pages")]:
            call = partial(python, "-m", "lectures", command, f"{scratch}/{target}")
            yield Result(f"`{command}`, first and again", f"{seconds(call):.1f} s and {seconds(call):.1f} s")
