"""The comment lines that mark an exercise's answer, and the lines typed in class."""

import re

from . import EditionError

MARKERS = [f"### {edge} {kind}" for kind in ("SOLUTION", "LIVE") for edge in ("BEGIN", "END")]
MISTYPED = re.compile(
    r"#.*(BEGIN|\bEND\b|SOLUTION|\bLIVE\b)"  # one of the words, in capitals, in a comment
    r"|###\s*[A-Z ]+$"  # nothing but capitals after three hashes
    r"|(?i:^[#\s]*(begin|end)[\s_-]*(solution|live)\b)"  # both words, however they are written
)


def split(source: str) -> list[tuple[str, list[str]]]:
    """A cell as runs of lines, each "SOLUTION" or "LIVE" (markers included) or "" (the rest)."""
    runs: list[tuple[str, list[str]]] = [("", [])]
    for number, line in enumerate(source.split("\n"), 1):
        kind, lines = runs[-1]
        if line.strip() not in MARKERS:
            if MISTYPED.search(line):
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
