"""Marking, grading a class and publishing. It knows no lecture, no exercise and no torch."""

from pathlib import Path

ROOT = Path(__file__).parents[1]  # where the packages are
