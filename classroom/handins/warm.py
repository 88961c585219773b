"""Imported once by the fork server, so that every hand-in starts with the slow imports already done."""

import contextlib
import gc
import os
import sys

from .shell import make_shell

main = sys.modules["__main__"]
make_shell()
sys.modules["__main__"] = main  # IPython takes this over, and multiprocessing still needs it
for statement in os.environ["HANDIN_IMPORTS"].splitlines():
    with contextlib.suppress(Exception):  # a hand-in that needs it will meet the error itself
        exec(statement, {})
gc.freeze()  # or each child's first collection would copy every page
