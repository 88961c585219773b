"""What the parent hands to a hand-in's process."""

from pathlib import Path
from typing import NamedTuple

from ..marking import Mistake


class Orders(NamedTuple):
    module: str  # where the EXERCISE is
    cells: list[str]
    given: set[str]  # the fingerprints of the lecture's own code
    abandoned: dict[str, Mistake]  # steps that did not end before, and why
    folder: Path  # to work in
