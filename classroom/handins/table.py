"""CSV files that people and platforms also write to. Whatever is not ours to change goes back as it was."""

import codecs
import csv
import io
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ..files import write_whole

MAX_MB, MAX_TITLE_ROWS = 200, 20


class Refused(Exception):
    """The command cannot be carried out safely. The text says why."""


def printable(text: str) -> str:
    """Without line breaks or terminal codes, which a file name or an error message could hold."""
    return "".join(c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1] for c in text)


def as_text(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from taking the cell as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]] = field(default_factory=list)
    above: list[list[str]] = field(default_factory=list)  # a title, say
    delimiter: str = ","
    encoding: str = "utf-8-sig"  # Excel needs the mark to read accents

    @staticmethod
    def read(path: Path, what: str, is_header: Callable[[list[str]], bool]) -> "Table":
        if path.stat().st_size > MAX_MB * 10**6:
            raise Refused(f"{path} is over {MAX_MB} MB, so it is not {what}")
        data = path.read_bytes()
        try:
            text = data.decode("utf-8-sig")
        except UnicodeError:
            raise Refused(f'{path} is not UTF-8 text. If it is {what}, save it as "CSV UTF-8"') from None
        csv.field_size_limit(MAX_MB * 10**6)
        encoding, readings = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8", []
        for delimiter in ",;\t":
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
            for top, header in enumerate(rows[:MAX_TITLE_ROWS]):
                if is_header([cell.strip().lower() for cell in header]):
                    readings.append(Table(header, rows[top + 1 :], rows[:top], delimiter, encoding))
        if not readings:
            raise Refused(f"{path} is not {what}, so it is left alone")
        return min(readings, key=lambda table: (len(table.above), -len(table.header)))

    def column(self, name: str) -> int | None:
        return next((n for n, cell in enumerate(self.header) if cell.strip().lower() == name.lower()), None)

    def add_column(self, name: str) -> int:
        """To the right of everything, notes without a heading included."""
        if (number := self.column(name)) is None:
            number = max(map(len, [self.header, *self.rows]))
            put(self.header, number, name)
        return number

    def write(self, path: Path) -> None:
        text = io.StringIO(newline="")
        csv.writer(text, delimiter=self.delimiter).writerows([*self.above, self.header, *self.rows])
        write_whole(path, text.getvalue().encode(self.encoding))


def get(row: list[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def put(row: list[str], column: int, value: str) -> None:
    row += [""] * (column + 1 - len(row))
    row[column] = value
