"""Editions of the lectures, the students' zip, handouts, and storing a notebook's run."""
