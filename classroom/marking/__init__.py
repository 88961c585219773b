"""One engine for every exercise, in the notebook and in class grading alike."""

from .attempt import model_answer
from .cases import Cases, Slip
from .exercise import Check, Exercise
from .report import Mistake, Report

__all__ = ["Cases", "Check", "Exercise", "Mistake", "Report", "Slip", "model_answer"]
