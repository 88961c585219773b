"""Marking, grading a class and publishing. It knows no lecture, no exercise and no torch."""
