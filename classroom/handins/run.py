"""Run files side by side, each in a process of its own, and mark each from the numbers that it sent."""

import contextlib
import json
import re
import shutil
import sys
import tempfile
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, NamedTuple

from ..marking import Exercise, Mistake, Report
from .assignment import Assignment, calls_check, words
from .csv_table import Refused
from .listing import File
from .process import POLL_SECONDS, Orders, Process, context_for
from .read import MAX_FILE_MB, code_sources, handed_sources

MAX_RESTARTS, FREE_MB, MAX_CAUSES = 20, 5, 3
UNDEFINED = re.compile(r"name '(\w+)' is not defined")
CRASHED = Mistake("crashed", "Python itself stopped.")


class Mark(NamedTuple):
    report: Report
    causes: str = ""  # cells that failed, and so explain a mistake
    doubt: str = ""  # why the lecturer should look before the mark stands


@dataclass
class Task:
    """One file, to be marked for one exercise."""

    assignment: Assignment
    file: File
    all_files: Sequence[File]  # of the same student
    mark: Mark | None = None


class Job:
    """One task, over as many processes as it has steps that never end."""

    def __init__(self, task: Task, context: Any, seconds: float, scratch: Path) -> None:
        self.task, self.context, self.seconds, self.scratch = task, context, seconds, scratch
        assert task.file.path
        self.cells = code_sources(task.file.path, task.file.suffix)
        self.given = task.assignment.given | task.assignment.bare_cells(handed_sources(task.file.path))
        self.abandoned: dict[str, Mistake] = {}
        self.deaths: Counter[str] = Counter()  # by step
        self.evidence: dict[int, dict[str, Any]] = defaultdict(dict)  # for each time that the check is called
        self.failures: dict[int, Mistake] = {}  # by cell

    def start(self) -> None:
        self.check_disk()
        self.folder = Path(tempfile.mkdtemp(dir=self.scratch))
        copy_companions(self.task, self.folder)
        orders = Orders(self.task.assignment.module, self.cells, self.given, self.abandoned, self.folder)
        self.process = Process(self.context, orders, self.seconds)

    def end(self) -> None:
        self.process.end()
        with contextlib.suppress(RecursionError):
            shutil.rmtree(self.folder, ignore_errors=True)

    def check_disk(self) -> None:
        if shutil.disk_usage(self.scratch).free < FREE_MB * 10**6:
            raise Refused(f"the disk of the temporary folder {self.scratch.parent} is full")

    def poll(self) -> Mark | None:
        """The mark, once there is one."""
        exercise = self.task.assignment.exercise
        try:
            finished = self.has_finished()
        except (EOFError, OSError, json.JSONDecodeError):  # it died, perhaps in the middle of a message
            reason = self.cause_of_death()
        else:
            if finished:
                self.end()
                self.check_disk()
                mark = mark_of(exercise, list(self.evidence.values()), self.cells, self.failures)
                if CRASHED in self.abandoned.values():
                    return mark._replace(doubt="Its Python crashed, which may be this computer's fault.")
                return mark
            reason = self.process.broken_limit()
            if reason is None:
                return None
        self.end()
        if reason and (self.process.step in self.abandoned or len(self.abandoned) == MAX_RESTARTS):
            return Mark(nothing_earned(exercise, reason), doubt="It could not be run to its end.")
        if reason:
            self.abandoned[self.process.step] = reason
        self.start()
        return None

    def cause_of_death(self) -> Mistake | None:
        """The system may have ended it, so a step is blamed only if it dies twice."""
        step = self.process.step
        self.deaths[step] += 1
        if self.deaths[step] == 1:
            return None
        if not step:
            raise Refused("a process for a hand-in could not be started")
        return CRASHED

    def has_finished(self) -> bool:
        while self.process.connection.poll():
            match json.loads(self.process.connection.recv_bytes()):
                case "step", step:
                    self.process.begin(step)
                case "drawing", seconds:
                    self.process.drawing += seconds
                case "failed", cell, name, advice:
                    self.failures.setdefault(cell, Mistake(name, advice))
                case "evidence", call, check, numbers:
                    self.evidence[call][check] = numbers
                case "abandoned", call, check, step:
                    self.evidence[call][check] = self.abandoned[step]
                case ["done"]:
                    return True
        return False


def copy_companions(task: Task, folder: Path) -> None:
    """The student's other files from the same folder, so that they can be imported and opened."""
    beside = task.file.place[:-1]
    for other in sorted(task.all_files, key=lambda other: other.order):
        path = other.path
        if not path or other is task.file or other.suffix == ".ipynb":
            continue
        if other.place[: len(beside)] != beside:
            continue
        copy = folder.joinpath(*other.place[len(beside) :])
        with contextlib.suppress(OSError, ValueError):  # an answer that needs it will say so
            if path.is_file() and path.stat().st_size < MAX_FILE_MB * 10**6 and copy.is_relative_to(folder):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)


def run_tasks(
    tasks: Sequence[Task], seconds: float, jobs: int, scratch: Path, stop: threading.Event
) -> Generator[Task, None, None]:
    """Each task as it gets its mark, until `stop` is set."""
    context = context_for({task.assignment for task in tasks})
    waiting = deque(tasks)
    running: list[Job] = []
    try:
        while (waiting or running) and not stop.is_set():
            while waiting and len(running) < jobs:
                job = Job(waiting.popleft(), context, seconds, scratch)
                job.start()
                running.append(job)
            wait([job.process.connection for job in running], POLL_SECONDS)
            for job in list(running):
                job.task.mark = job.poll()
                if job.task.mark:
                    running.remove(job)
                    yield job.task
    except (EOFError, ConnectionError, InterruptedError) as error:
        if not stop.is_set():  # Ctrl-C shows as one of these, on Windows or while the fork server starts
            raise Refused(f"no process could be started ({error!r})") from None
    finally:
        for job in running:
            job.end()


def nothing_earned(exercise: Exercise, reason: Mistake) -> Report:
    return exercise.judge({check.name: reason for check in exercise.checks})


def mark_of(
    exercise: Exercise, evidence: list[dict[str, Any]], cells: list[str], failures: dict[int, Mistake]
) -> Mark:
    """The best of the times that the check ran, so that nothing below it can lower the mark."""
    report = max(map(exercise.judge, evidence or [{}]), key=lambda report: report.score)
    if report.passed:
        return Mark(report)
    failures = {number: why for number, why in failures.items() if not calls_check(exercise, cells[number])}
    causes = causes_of(report.feedback, cells, failures)
    return Mark(report, " ".join(causes[:MAX_CAUSES]), doubt_about(" ".join([report.feedback, *causes])))


def causes_of(feedback: str, cells: list[str], failures: dict[int, Mistake]) -> list[str]:
    """The failed cells that should have defined a missing name, followed back to the first."""
    missing = set(UNDEFINED.findall(feedback))
    causes: list[str] = []
    for number, failure in sorted(failures.items(), reverse=True):
        if not missing & words(cells[number]):
            continue
        cause = f"Code cell {number + 1} stopped: {failure}"
        below = "\n".join(cells[number + 1 :])
        for name in UNDEFINED.findall(failure.advice):
            missing.add(name)
            if re.search(rf"\b(def|class) {name}\b|^{name} =", below, re.M):
                cause += f" {name} is defined further down, and Run All goes from the top."
        causes.insert(0, cause)
    return causes


def doubt_about(feedback: str) -> str:
    if found := re.search(r"No module named '([\w.]+)'", feedback):
        return f"The grading machine has no module {found[1]}: install it, or get the file, and grade again."
    if "f-string" in feedback and sys.version_info < (3, 12):
        return "Python 3.12 allows more in an f-string than 3.11: grade this with a newer Python."
    return ""
