"""One engine for every exercise, in the notebook and in class grading alike."""

from .cases import Cases, Slip, model_answer
from .exercise import Check, Exercise
from .report import Mistake, Report

__all__ = ["Cases", "Check", "Exercise", "Mistake", "Report", "Slip", "model_answer"]
