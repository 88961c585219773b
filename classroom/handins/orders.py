"""What the parent hands to a hand-in's process."""

from pathlib import Path
from typing import NamedTuple

from ..marking import Mistake


class Orders(NamedTuple):
    module: str  # the assignment's
    cells: list[str]
    spared: set[int]  # cells that need not run
    abandoned: dict[str, Mistake]  # steps that did not end before, and why
    scratch: Path
    beside: Path  # the hand-in's own folder
