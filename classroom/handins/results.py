"""One student's marks, and how they read on the terminal and in a feedback file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..files import write_whole
from .find import File
from .platforms import Student
from .run import Mark
from .table import printable

NOT_USED = "Also sent, and not used"
FEEDBACK_IN_FULL = 3  # on the terminal, for up to this many students


@dataclass
class Result:
    student: Student
    files: list[File]  # those that count
    source: Path
    marks: dict[str, Mark] = field(default_factory=dict)  # by exercise
    note: str = ""

    @property
    def score(self) -> int:
        return sum(mark.report.score for mark in self.marks.values())

    @property
    def out_of(self) -> int:
        return sum(mark.report.out_of for mark in self.marks.values())

    @property
    def file(self) -> str:
        return "; ".join(dict.fromkeys(file.label for file in self.files))

    @property
    def late(self) -> str:
        known = [file.late for file in self.files if file.late is not None]
        return ("yes" if any(known) else "no") if known else ""

    @property
    def feedback(self) -> str:
        several = len(self.marks) > 1
        return " || ".join(f"{name}: " * several + m.feedback for name, m in self.marks.items() if m.feedback)

    @property
    def doubt(self) -> str:
        return " ".join(dict.fromkeys(mark.doubt for mark in self.marks.values() if mark.doubt))

    @property
    def mistake_names(self) -> list[str]:
        return [name for mark in self.marks.values() for name in mark.report.mistake_names]


def summary(results: Sequence[Result], by_file: bool) -> str:
    names = [printable(result.file if by_file else result.student.name) for result in results]
    width = max(map(len, ["student", *names]))
    lines = [f"{'file' if by_file else 'student':{width}}  score  mistakes"]
    for name, result in zip(names, results, strict=True):
        lines.append(f"{name:{width}}  {result.score:5}  {'; '.join(result.mistake_names)}")
        if len(results) <= FEEDBACK_IN_FULL and result.feedback:
            lines += [f"  {part}" for part in result.feedback.split(" | ")]
    lines += [
        "",
        f"{sum(result.score == result.out_of for result in results)} of {len(results)} have full marks.",
    ]
    if common := Counter(name for result in results for name in result.mistake_names):
        lines += ["Most common mistakes:", *(f"{count:5}  {name}" for name, count in common.most_common(8))]
    if doubts := [
        f"  {name}: {r.doubt or r.note}" for name, r in zip(names, results, strict=True) if r.doubt or r.note
    ]:
        lines += ["Worth a look:", *doubts]
    return "\n".join(printable(line).rstrip() for line in lines)


def write_feedback(folder: Path, results: Sequence[Result]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    used: Counter[str] = Counter()
    for result in results:
        name = re.sub(r"[^\w-]+", "_", " ".join(filter(None, result.student[:2])))[:60]
        used[name.lower()] += 1
        lines = [result.student.name, f"File: {result.file}", f"Score: {result.score} of {result.out_of}"]
        for exercise, mark in result.marks.items():
            lines += ["", exercise, *repr(mark.report).splitlines(), *filter(None, [mark.causes, mark.doubt])]
        suffix = f".{used[name.lower()]}" if used[name.lower()] > 1 else ""
        write_whole(
            folder / f"{name}{suffix}.txt", "".join(f"{printable(line)}\n" for line in lines).encode()
        )
