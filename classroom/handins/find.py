"""Who handed in what: each top-level entry of a folder or a zip is a student."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .listing import File, Room, files_under, is_clutter, unpacked, with_zips_opened
from .lms_names import Student, senders
from .read import Unreadable

DOWNLOAD_LIMITS, STUDENT_LIMITS = (20_000, 500_000), (500, 20_000)  # unpacked MB, and files


@dataclass
class Finder:
    scratch: Path
    packages: Collection[str]  # the course's own; of a copy of one, only the notebooks are a student's
    outputs: Collection[Path]  # what the command itself writes, which may lie among the hand-ins

    def find(
        self, paths: Sequence[Path], known: Collection[str]
    ) -> tuple[dict[Student, list[File]], list[str]]:
        """Each student's files, and a line for each path that says what it was taken for.

        Namesakes without ids are named after their folders, and keep those names once they are `known`.
        """
        found, lines = [], []
        for source, files in self.listings(paths).items():
            taken_for, students = self.students_in(files)
            lines.append(f"{source}: taken for {taken_for}; students: {len(students)}.")
            found += [(source, student, sent) for student, sent in students.items()]
        places = Counter(student for _, student, _ in found)
        everybody: dict[Student, list[File]] = defaultdict(list)
        for source, student, sent in found:
            in_full = (source / student.name).as_posix()
            if not student.id and (places[student] > 1 or in_full in known):
                student = Student(in_full)
                sent = [
                    replace(one, parts=((source / one.parts[0]).as_posix(), *one.parts[1:])) for one in sent
                ]
            everybody[student] += sent
        return dict(sorted(everybody.items())), lines

    def listings(self, paths: Sequence[Path]) -> dict[Path, list[File]]:
        """A file that is named by itself is an entry of its folder."""
        entries: dict[Path, list[Path]] = defaultdict(list)
        zips = {}
        for path in paths:
            if path.is_dir():
                entries[path] += [entry for entry in sorted(path.iterdir()) if not is_clutter(entry.name)]
            elif path.suffix.lower() == ".zip":
                zips[path] = self.files_in_zip(path)
            else:
                entries[path.parent].append(path)
        ours = set(map(os.path.realpath, self.outputs))
        folders: dict[Path, list[File]] = {folder: [] for folder in entries}
        for folder, files in folders.items():
            for entry in dict.fromkeys(entries[folder]):
                if os.path.realpath(entry) not in ours:
                    files += files_under(entry)
        return folders | zips

    def files_in_zip(self, path: Path) -> list[File]:
        """A zip of one folder with several entries stands for that folder."""
        try:
            files = unpacked(path, self.scratch, Room(*DOWNLOAD_LIMITS))
        except Unreadable as error:
            raise Unreadable(f"{path}: {error}") from None
        tops = {file.parts[0] for file in files}
        inside = [replace(file, parts=file.parts[1:]) for file in files if any(file.parts[1:])]
        is_wrapper = len(tops) == 1 and "_assignsubmission_" not in min(tops)  # not Moodle's for a student
        if is_wrapper and len(set(map(entry_of, inside))) > 1:
            return inside
        return [file for file in files if file.label]

    def students_in(self, files: list[File]) -> tuple[str, dict[Student, list[File]]]:
        entries = defaultdict(list)
        for file in filter(self.is_students, files):
            entries[entry_of(file)].append(file)
        taken_for, uploads = senders(entries)
        rooms: dict[Student, Room] = defaultdict(lambda: Room(*STUDENT_LIMITS))
        students: dict[Student, list[File]] = defaultdict(list)
        for entry, (student, name, order, late) in uploads.items():
            opened = with_zips_opened(entries[entry], self.scratch, rooms[student])
            theirs = [file for file in opened if self.is_students(file) and not file.is_folder]
            nothing = File((entry.removesuffix("/"),), problem="It holds no file of the student's.")
            for file in theirs or [nothing]:
                students[student].append(replace(file, own_name=name, order=order, late=late))
        return taken_for, students

    def is_students(self, file: File) -> bool:
        return file.suffix == ".ipynb" or not any(folder in self.packages for folder in file.parts[:-1])


def entry_of(file: File) -> str:
    return file.parts[0] + "/" if len(file.parts) > 1 else file.parts[0]
