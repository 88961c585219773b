"""Who handed in what: the students in a download or a folder, and each one's files."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import archives, platforms
from .assignment import Assignment
from .platforms import Student
from .read import Unreadable, code_cells

PACKAGES = {"classroom", "throw_sim"}  # the course's own source, in a student's whole folder
IMPORT = re.compile(r"^\s*(?:from|import) (\w+)", re.M)
MAX_STUDENTS = 20_000


@dataclass
class File:
    path: Path
    label: str  # where the lecturer would look for it
    name: str  # as the student named it
    order: int = 0
    late: bool | None = None
    efforts: list[int] = field(default_factory=list)  # for each assignment
    imports: frozenset[str] = frozenset()
    problem: str = ""


@dataclass
class Handin:
    student: Student
    files: list[File]
    source: Path  # the folder or download that the labels are under

    def candidates(self, number: int) -> list[File]:
        """The files that hold assignment `number`, the one that counts first: answered, then the latest."""

        def rank(file: File) -> tuple:
            return file.efforts[number], file.order, file.path.suffix != ".py", file.path.stat().st_mtime

        holders = [file for file in self.files if file.efforts[number]]
        helpers = {f"{module}.py" for file in holders for module in file.imports}
        return sorted(
            [file for file in holders if file.name not in helpers] or holders, key=rank, reverse=True
        )


class Finder:
    def __init__(
        self, assignments: Sequence[Assignment], lecture_names: Sequence[str], scratch: Path
    ) -> None:
        self.assignments, self.lecture_names, self.scratch = assignments, set(lecture_names), scratch
        self.seen: set[str] = set()  # links can make a loop, and a path can be given twice

    def find(self, paths: Sequence[Path], ignoring: Sequence[Path]) -> list[Handin]:
        self.seen |= set(map(os.path.realpath, ignoring))
        handins = [handin for path in paths for handin in self.handins_in(path)]
        repeats = Counter(handin.student for handin in handins if not handin.student.platform)
        merged: dict[Student, Handin] = {}
        for handin in handins:
            if repeats[handin.student] > 1:  # the same name under two paths: tell them apart
                handin.student = Student((handin.source / handin.student.name).as_posix())
                handin.files = [replace(f, label=(handin.source / f.label).as_posix()) for f in handin.files]
            if merged.setdefault(handin.student, handin) is not handin:
                merged[handin.student].files += handin.files
        for student, username in platforms.usernames(merged).items():
            merged[student].student = username
        return sorted(merged.values(), key=lambda handin: handin.student)

    def handins_in(self, path: Path) -> Iterator[Handin]:
        if not (path.is_dir() or archives.is_zip(path)):
            yield from self.by_student([path], path.parent)
            return
        folder = path if path.is_dir() else archives.unpack(path, self.scratch, archives.DOWNLOAD_LIMITS)
        entries = self.entries(folder)
        if (
            folder != path
            and len(entries) == 1
            and entries[0].is_dir()
            and not platforms.upload_of(entries[0].name)
        ):
            entries = self.entries(entries[0])  # a zipped folder
        entries = [inner for entry in entries for inner in self.download_in(entry) or [entry]]
        handins = list(self.by_student(entries, path))
        files = [file for handin in handins for file in handin.files]
        if self.is_one_student_s(entries, handins, zipped=folder != path):
            inside = "" if folder == path else f"{path.name}/"
            files = [replace(file, label=inside + file.label) for file in files]
            yield Handin(Student(path.resolve().stem), files, path if folder == path else path.parent)
        else:
            yield from handins

    def download_in(self, entry: Path) -> list[Path]:
        """The entries of a subfolder that is a platform's whole download, and not one student's."""
        entries = self.entries(entry) if entry.is_dir() and os.access(entry, os.R_OK) else []
        senders = {upload.student for upload in platforms.uploads([inner.name for inner in entries]).values()}
        return entries if len(senders) > 1 else []

    def is_one_student_s(self, entries: list[Path], handins: list[Handin], zipped: bool) -> bool:
        """The whole course folder, or lectures under their own names with no exercise answered twice."""
        names = {entry.name for entry in entries}
        files = [file for handin in handins for file in handin.files]
        twice = any(sum(file.efforts[n] == 2 for file in files) > 1 for n in range(len(self.assignments)))
        alone = len(names & self.lecture_names) > 1 or (zipped and len(files) == 1)
        known = any(handin.student.platform for handin in handins)
        return not known and (bool(names & PACKAGES) or (alone and not twice))

    def by_student(self, entries: list[Path], source: Path) -> Iterator[Handin]:
        if len(entries) > 10 * MAX_STUDENTS:
            raise Unreadable(f"It holds too many files; the limit is {MAX_STUDENTS:,} students.")
        theirs: dict[Student, list[File]] = defaultdict(list)
        uploads = platforms.uploads([entry.name for entry in entries])
        for entry in entries:
            plain = Student(
                entry.name if entry.is_dir() else entry.name.partition(".ipynb")[0].removesuffix(entry.suffix)
            )
            student, name, order, late = uploads.get(entry.name) or (plain, entry.name, 0, None)
            receipt = not name and entry.is_file()
            if not receipt and entry.name not in PACKAGES and os.path.realpath(entry) not in self.seen:
                theirs[student] += self.files_in(File(entry, entry.name, name, order, late), depth=0)
        return (Handin(student, files, source) for student, files in theirs.items())

    def entries(self, folder: Path) -> list[Path]:
        return sorted(entry for entry in folder.iterdir() if not archives.is_clutter(entry.name))

    def files_in(self, file: File, depth: int) -> Iterator[File]:
        """`file` with its efforts or its problem filled in; for a folder or a zip, the files inside."""
        if (real := os.path.realpath(file.path)) in self.seen:
            return
        self.seen.add(real)
        try:
            if file.path.is_dir() or archives.is_zip(file.path):
                yield from self.contents(file, depth)
            else:
                cells = code_cells(file.path)
                efforts = [assignment.effort(cells) for assignment in self.assignments]
                yield replace(file, efforts=efforts, imports=frozenset(IMPORT.findall("\n".join(cells))))
        except (Unreadable, PermissionError) as error:
            yield replace(file, efforts=[0] * len(self.assignments), problem=str(error))

    def contents(self, file: File, depth: int) -> Iterator[File]:
        folder = file.path
        if not folder.is_dir():
            if (depth := depth + 1) > archives.MAX_DEPTH:
                raise Unreadable(f"It is a zip inside {archives.MAX_DEPTH} others.")
            folder = archives.unpack(file.path, self.scratch, archives.STUDENT_LIMITS)
        for entry in self.entries(folder):
            if entry.name not in PACKAGES:
                yield from self.files_in(
                    replace(file, path=entry, label=f"{file.label}/{entry.name}", name=entry.name), depth
                )
