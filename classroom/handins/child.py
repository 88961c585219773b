"""A hand-in's own process: Restart and Run All, until the notebook's check has run.

It tells the parent about each step before taking it. If a step never ends, the parent ends this
process and starts another, which abandons that step.

The fork server imports this module once, so every hand-in starts with the slow imports done.
"""

import contextlib
import gc
import importlib
import itertools
import json
import os
import signal
import sys
import tempfile
import threading
import traceback
from functools import cached_property
from multiprocessing.connection import Connection
from typing import Any, NoReturn

import psutil

from ..marking import Exercise, Mistake, Report, attempt
from ..marking.exercise import Functions
from ..marking.report import Verdict
from ..marking.side_effects import close_figures, swapped, without_side_effects
from .assignment import calls_check
from .demonstrations import spared
from .process import Orders
from .read import MAX_FILE_MB
from .shell import Shell, go_quiet, make_shell

SAMPLE_SECONDS = 0.1
DRAWING = ("matplotlib", "PIL", "seaborn", "tqdm")


class ReportOnDemand(Report):
    """The parent does the judging, so here it is done only if the notebook looks at its report."""

    def __init__(self, exercise: Exercise, evidence: dict[str, Any]) -> None:
        self.exercise, self.evidence = exercise, evidence

    @cached_property
    def checks(self) -> tuple[Verdict, ...]:
        return self.exercise.judge(self.evidence).checks


class Session:
    def __init__(self, orders: Orders, parent: Connection) -> None:
        self.orders = orders
        self.parent = parent
        self.lock = threading.Lock()
        self.exercise: Exercise = importlib.import_module(orders.module).EXERCISE.for_lecturer()
        self.checks_made = 0

    def tell(self, *message: object) -> None:
        with self.lock:
            self.parent.send_bytes(json.dumps(message).encode())

    def begin(self, step: str) -> None:
        if step in self.orders.abandoned:
            raise attempt.Unavailable(self.orders.abandoned[step])
        self.tell("step", step)

    def run_all(self, shell: Shell) -> None:
        cells = self.orders.cells
        checks = {number for number, cell in enumerate(cells) if calls_check(self.exercise, cell)}
        last_check = max(checks, default=-1)
        demonstrations = spared(cells[: last_check + 1] or cells, self.orders.given)
        previous = max(set(range(last_check)) - demonstrations, default=last_check)
        if cells[previous] == cells[last_check]:  # nothing runs between the two, so the first will do
            last_check = previous
        for number in range(len(cells)):
            before = self.checks_made
            if number not in demonstrations:
                self.run_cell(shell, number)
            if number in checks and self.checks_made == before:  # the cell failed first, or only mentions it
                self.check(self.exercise, self.functions_in(shell))
            elif self.checks_made > before and number >= last_check:
                return
        self.check(self.exercise, self.functions_in(shell))

    def run_cell(self, shell: Shell, number: int) -> None:
        statements = itertools.count(1)
        shell.before_statement = lambda: self.begin(f"cell {number}, statement {next(statements)}")
        shell.on_error = lambda error: self.failed(number, error)
        try:
            self.begin(f"cell {number}")
            shell.run_cell(self.orders.cells[number]).raise_error()
        except Exception as error:  # it could not even be compiled
            self.failed(number, error)
        if "matplotlib.pyplot" in sys.modules:
            close_figures()

    def failed(self, number: int, error: BaseException) -> None:
        mistake = attempt.explain("this cell", error)
        if isinstance(error, SyntaxError):
            place = f" (line {error.lineno}: `{(error.text or '').strip()[:200]}`)"
            mistake = Mistake("syntax error", f"{error.msg}{place}.")
        self.tell("failed", number, mistake.name, mistake.advice)

    def functions_in(self, shell: Shell) -> Functions:
        def absent(name: str) -> Any:
            def call(*arguments: object, **options: object) -> NoReturn:
                raise attempt.Unavailable(Mistake("not defined", f"The name '{name}' is not defined."))

            return call

        return {name: shell.user_ns.get(name, absent(name)) for name in self.exercise.functions}

    def check(self, called: Exercise, functions: Functions) -> Report:
        """Stands in for the notebook's check. Each part is sent at once, in case a later one hangs."""
        if called.name != self.exercise.name:
            return called.mark(functions)
        self.checks_made += 1
        evidence: dict[str, Any] = {}
        with without_side_effects():
            for check in self.exercise.checks:
                step = f"check {self.checks_made}, {check.name}"
                if reason := self.orders.abandoned.get(step):
                    evidence[check.name] = reason
                    self.tell("abandoned", self.checks_made, check.name, step)
                    continue
                with swapped(attempt, "before_each_call", lambda step=step: self.begin(step)):
                    evidence[check.name] = check.collect(functions)
                self.tell("evidence", self.checks_made, check.name, evidence[check.name])
        return ReportOnDemand(self.exercise, evidence)

    def watch(self) -> None:
        """In a thread: report time spent drawing, which is free, and end with the parent."""
        main = threading.main_thread().ident or 0
        process = psutil.Process()
        before = 0.0
        with contextlib.suppress(OSError):
            while not self.parent.poll(SAMPLE_SECONDS):
                stack = traceback.walk_stack(sys._current_frames()[main])
                now = sum(process.cpu_times()[:2])
                if any(str(frame.f_globals.get("__name__")).startswith(DRAWING) for frame, _ in stack):
                    self.tell("drawing", now - before)
                before = now
        for descendant in process.children(recursive=True):
            descendant.kill()
        os._exit(0)


def confine(orders: Orders) -> None:
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, and must fail no check
    else:
        import resource

        os.setsid()  # a group that can be ended as one, and that Ctrl-C does not reach
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for kind, limit in [(resource.RLIMIT_FSIZE, MAX_FILE_MB * 10**6), (resource.RLIMIT_CORE, 0)]:
            with contextlib.suppress(ValueError):  # a lower limit is already in force
                resource.setrlimit(kind, (limit, limit))
    os.chdir(orders.folder)
    tempfile.tempdir = os.environ["TMPDIR"] = os.getcwd()
    sys.path.insert(0, os.getcwd())
    sys.dont_write_bytecode = True
    for descriptor in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115


def main(orders: Orders, parent: Connection) -> None:
    session = Session(orders, parent)
    sys.modules["__main__"] = SHELL.user_module
    confine(orders)
    go_quiet(SHELL)
    Exercise.stand_in = session.check
    watcher = threading.Thread(target=session.watch, daemon=True)
    watcher.start()
    session.tell("step", "reading the cells")
    session.run_all(SHELL)
    session.tell("done")
    watcher.join()  # stay until ended, so that the parent can still find this process's children


def load_course() -> None:
    """Before any step, so that it counts against nobody's time."""
    for statement in os.environ.get("HANDIN_IMPORTS", "").splitlines():
        with contextlib.suppress(Exception):  # a hand-in that needs it will meet the error itself
            exec(statement, {})
    gc.freeze()  # or each child's first collection would copy every page


SHELL = make_shell()
load_course()
