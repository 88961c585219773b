"""A table of results: a real one in a notebook, and aligned text anywhere else."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from IPython.display import display

INTERVAL = re.compile(r"\(\S+ to \S+\)")


def as_html(entry: str) -> str:
    """In a narrow column, an interval moves under its number in one piece."""
    return INTERVAL.sub(r'<span class="interval" style="display: inline-block">\g<0></span>', escape(entry))


class Table:
    def __init__(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self.rows = [[str(entry) for entry in row] for row in [headings, *rows]]

    def __repr__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in self.rows)

    def _repr_html_(self) -> str:
        lines = []
        for number, row in enumerate(self.rows):
            tag = "td" if number else "th"
            entries = [f'<{tag} style="text-align: left">{as_html(entry)}</{tag}>' for entry in row]
            lines.append(f"<tr>{''.join(entries)}</tr>")
        return (
            f'<table class="mathjax_ignore tex2jax_ignore" style="font-size: 1.1em">{"".join(lines)}</table>'
        )


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    display(Table(headings, rows))
