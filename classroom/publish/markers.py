"""The comment lines that mark an exercise's answer, and the lines typed in class."""

import difflib
import re

from . import EditionError

MARKERS = [f"### {edge} {kind}" for kind in ("SOLUTION", "LIVE") for edge in ("BEGIN", "END")]


def letters(text: str) -> str:
    return re.sub("[^A-Z]", "", text.upper())


def looks_like_marker(line: str) -> bool:
    comment = line.partition("#")[2]
    if "#" not in line and line.isupper():  # a marker that has lost its hashes
        comment = line
    if re.match(r"[#\s]*(BEGIN|END)[\s_-]*(SOLUTION|LIVE)", comment, re.I):
        return True
    spellings = [letters(marker) for marker in MARKERS]
    return bool(difflib.get_close_matches(letters(comment), spellings, cutoff=0.8))


def split(source: str) -> list[tuple[str, list[str]]]:
    """A cell as runs of lines, each "SOLUTION" or "LIVE" (markers included) or "" (the rest)."""
    runs: list[tuple[str, list[str]]] = [("", [])]
    for number, line in enumerate(source.split("\n"), 1):
        kind, lines = runs[-1]
        if line.strip() not in MARKERS:
            if looks_like_marker(line):
                raise EditionError(f"line {number}: {line.strip()!r} is not one of {', '.join(MARKERS)}")
            lines.append(line)
        elif line.split()[1] == "BEGIN" and not kind:
            runs.append((line.split()[2], [line]))
        elif line.strip() == f"### END {kind}":
            lines.append(line)
            runs.append(("", []))
        else:
            raise EditionError(f"line {number}: {line.strip()!r} is unpaired")
    if runs[-1][0]:
        raise EditionError(f"'### BEGIN {runs[-1][0]}' has no '### END {runs[-1][0]}'")
    return runs
