"""Lecture 04's exercise, whose checks live beside its simulator."""

from throw_sim.exercise.answer_key import EXERCISE

__all__ = ["EXERCISE"]
