"""Run hand-ins side by side, and judge their numbers here in the parent."""

import contextlib
import json
import re
import shutil
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Generator, Sequence
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, NamedTuple

from ..marking import Mistake, Report
from .assignment import Assignment, words
from .find import File
from .orders import Orders
from .process import POLL_SECONDS, MachineFault, Process, context_for
from .read import MAX_FILE_MB, code_cells

MAX_RESTARTS, FREE_MB = 20, 5
UNDEFINED = re.compile(r"name '(\w+)' is not defined")


class Task(NamedTuple):
    assignment: Assignment
    file: File
    companions: Sequence[File]  # the student's other files


class Mark(NamedTuple):
    report: Report
    causes: str = ""  # cells that failed, and so explain a mistake
    doubt: str = ""  # why the lecturer should look before the mark stands

    @property
    def feedback(self) -> str:
        return " | ".join(filter(None, [self.report.feedback, self.causes, self.doubt]))


class Job:
    """One hand-in, over as many processes as it has steps that never end."""

    def __init__(self, task: Task, context: Any, seconds: float, scratch: Path) -> None:
        self.task, self.context, self.seconds, self.scratch = task, context, seconds, scratch
        self.cells, self.abandoned = code_cells(task.file.path), dict[str, Mistake]()
        checked = [n for n, cell in enumerate(self.cells, 1) if task.assignment.calls_check(cell)]
        self.spared = task.assignment.spared(self.cells[: max(checked, default=None)])
        self.evidence: dict[int, dict[str, Any]] = defaultdict(dict)  # for each time that the check is called
        self.failures: dict[int, Mistake] = {}  # by cell
        self.start()

    def start(self) -> None:
        self.check_disk()
        self.folder, beside = Path(tempfile.mkdtemp(dir=self.scratch)), self.task.file.path.parent
        for file in sorted(self.task.companions, key=lambda file: file.order):
            if (
                file.path.is_relative_to(beside)
                and file.path.is_file()
                and file.path.stat().st_size < MAX_FILE_MB * 10**6
            ):
                copy = self.folder / file.path.parent.relative_to(beside) / Path(file.name).name
                copy.parent.mkdir(parents=True, exist_ok=True)
                with contextlib.suppress(PermissionError, IsADirectoryError):
                    shutil.copyfile(file.path, copy)
        orders = Orders(
            self.task.assignment.module,
            self.cells,
            self.spared,
            self.abandoned,
            self.folder,
            beside.absolute(),
        )
        self.process = Process(self.context, orders, self.seconds)

    def check_disk(self) -> None:
        if shutil.disk_usage(self.scratch).free < FREE_MB * 10**6:
            raise MachineFault(f"the disk of the temporary folder {self.scratch.parent} is full")

    def end(self) -> None:
        self.process.end()
        shutil.rmtree(self.folder, ignore_errors=True)

    def is_done(self) -> bool:
        try:
            while self.process.connection.poll():
                if self.hear(*json.loads(self.process.connection.recv_bytes())):
                    self.check_disk()
                    return True
            reason = self.process.broken_limit()
        except (EOFError, ConnectionError):
            reason = self.process.cause_of_death()
        if reason is None:
            return False
        self.check_disk()
        if self.process.step in self.abandoned or len(self.abandoned) == MAX_RESTARTS:
            self.evidence[0] = {check.name: reason for check in self.task.assignment.exercise.checks}
            return True
        self.abandoned[self.process.step] = reason
        self.end()
        self.start()
        return False

    def hear(self, kind: str, *details: Any) -> bool:
        match kind, details:
            case "step", [step]:
                self.process.begin(step)
            case "drawing", [seconds]:
                self.process.drawing += seconds
            case "failed", [cell, name, advice]:
                self.failures.setdefault(cell, Mistake(name, advice))
            case "evidence", [call, check, numbers]:
                self.evidence[call][check] = numbers
            case "abandoned", [call, check, step]:
                self.evidence[call][check] = self.abandoned[step]
        return kind == "done"

    def mark(self) -> Mark:
        """The best of the times that the check ran, so that nothing below it can lower the mark."""
        reports = [self.task.assignment.exercise.judge(found) for _, found in sorted(self.evidence.items())]
        report = max(reports, key=lambda report: report.score)
        if report.passed:
            return Mark(report)
        causes = self.causes(report.feedback)
        return Mark(report, " ".join(causes[:3]), doubt_about(" ".join([report.feedback, *causes])))

    def causes(self, feedback: str) -> list[str]:
        """The failed cells that should have defined a missing name, followed back to the first."""
        missing, notes = set(UNDEFINED.findall(feedback)), list[str]()
        for number, failure in sorted(self.failures.items(), reverse=True):
            if missing & words(self.cells[number]) and not self.task.assignment.calls_check(
                self.cells[number]
            ):
                unknown, later = UNDEFINED.findall(failure.advice), "\n".join(self.cells[number + 1 :])
                early = [
                    name for name in unknown if re.search(rf"\b(def|class) {name}\b|^{name} =", later, re.M)
                ]
                hint = "".join(
                    f" {name} is defined further down, and Run All goes from the top." for name in early
                )
                notes.insert(0, f"Code cell {number + 1} stopped: {failure}{hint}")
                missing.update(unknown)
        return notes


def doubt_about(feedback: str) -> str:
    if found := re.search(r"No module named '([\w.]+)'", feedback):
        return f"The grading machine has no module {found[1]}: install it, or get the file, and grade again."
    if "f-string" in feedback and sys.version_info < (3, 12):
        return (
            "Python 3.12 allows more in an f-string than the grader's 3.11: grade this with a newer Python."
        )
    return ""


def run_tasks(
    tasks: Sequence[Task], seconds: float, jobs: int, scratch: Path, stop: threading.Event
) -> Generator[tuple[int, Mark], None, None]:
    """Each task's number and mark as it finishes, until `stop` is set."""
    context = context_for(list({task.assignment.module: task.assignment for task in tasks}.values()))
    waiting, running = list(reversed(range(len(tasks)))), dict[int, Job]()
    try:
        while (waiting or running) and not stop.is_set():
            while waiting and len(running) < jobs:
                running[waiting[-1]] = Job(tasks[waiting[-1]], context, seconds, scratch)
                waiting.pop()
            wait([job.process.connection for job in running.values()], POLL_SECONDS)
            for number, job in list(running.items()):
                if job.is_done():
                    running.pop(number).end()
                    yield number, job.mark()
    except (EOFError, ConnectionError) as error:
        if not stop.is_set():  # otherwise Ctrl-C caught the fork server while it was starting
            raise MachineFault(f"no process could be started ({error!r})") from None
    finally:
        for job in running.values():
            with contextlib.suppress(ValueError):  # it had ended, and its restart failed
                job.end()
