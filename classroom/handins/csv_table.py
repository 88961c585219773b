"""CSV files that people and platforms also write to. Whatever is not ours to change goes back as it was."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ..files import write_whole

MAX_MB, MAX_TITLE_ROWS = 200, 20


class Refused(Exception):
    """The command cannot be carried out safely, or the machine failed. That is an error, and never a mark."""


def printable(text: str) -> str:
    """Without line breaks or terminal codes, which a file name or an error message could hold."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1] for c in text)


def as_text(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from taking the cell as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def same(text: str) -> str:
    """Some spreadsheets drop a leading apostrophe, and macOS stores accents apart."""
    return unicodedata.normalize("NFC", as_text(text)).strip().lstrip("'")


def plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def number_in(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(r"\d*[.,]?\d+", cell) else None


@dataclass
class CsvTable:
    header: list[str]
    lines: list[list[str]] = field(default_factory=list)
    above: list[list[str]] = field(default_factory=list)  # a title, say
    delimiter: str = ","
    encoding: str = "utf-8-sig"  # Excel needs the mark to read accents

    @staticmethod
    def read(path: Path, what: str, is_header: Callable[[list[str]], bool]) -> "CsvTable":
        if path.stat().st_size > MAX_MB * 10**6:
            raise Refused(f"{path} is over {MAX_MB} MB, so it is not {what}")
        data = path.read_bytes()
        try:
            text = data.decode("utf-8-sig")
        except UnicodeError:
            raise Refused(f'{path} is not UTF-8 text. If it is {what}, save it as "CSV UTF-8"') from None
        csv.field_size_limit(MAX_MB * 10**6)
        encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        readings = []
        for delimiter in ",;\t":
            lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
            for top, header in enumerate(lines[:MAX_TITLE_ROWS]):
                if is_header([cell.strip().lower() for cell in header]):
                    readings.append(CsvTable(header, lines[top + 1 :], lines[:top], delimiter, encoding))
        if not readings:
            raise Refused(f"{path} is not {what}, so it is left alone")
        return min(readings, key=lambda table: (len(table.above), -len(table.header)))

    @property
    def rows(self) -> list["Row"]:
        return [Row(self, cells) for cells in self.lines if any(cells)]

    def column(self, title: str) -> int | None:
        titles = [cell.strip().lower() for cell in self.header]
        return titles.index(title.lower()) if title.lower() in titles else None

    def add_column(self, title: str) -> int:
        """To the right of everything, notes without a heading included."""
        number = self.column(title)
        if number is None:
            number = max(map(len, [self.header, *self.lines]))
            Row(self, self.header)[number] = title
        return number

    def add_row(self) -> "Row":
        self.lines.append([""] * len(self.header))
        return Row(self, self.lines[-1])

    def keep_columns(self, keep: Callable[[int], bool]) -> None:
        for cells in [self.header, *self.lines]:
            cells[:] = [cell for number, cell in enumerate(cells) if keep(number)]

    def write(self, path: Path) -> None:
        text = io.StringIO(newline="")
        lines = [cells + [""] * (len(self.header) - len(cells)) if cells else [] for cells in self.lines]
        csv.writer(text, delimiter=self.delimiter).writerows([*self.above, self.header, *lines])
        write_whole(path, text.getvalue().encode(self.encoding))


@dataclass(eq=False)
class Row:
    """Its cells are reached by a column's title or number. One that is not there is empty."""

    table: CsvTable
    cells: list[str]

    def __getitem__(self, column: str | int) -> str:
        number = self.table.column(column) if isinstance(column, str) else column
        return self.cells[number].strip() if number is not None and number < len(self.cells) else ""

    def __setitem__(self, column: str | int, value: object) -> None:
        number = self.table.add_column(column) if isinstance(column, str) else column
        self.cells += [""] * (number + 1 - len(self.cells))
        self.cells[number] = as_text(str(value))
