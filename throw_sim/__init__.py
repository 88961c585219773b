"""The cup throw: its simulator `rl`, its `pictures`, and `grade` for the exercise."""

import importlib

__all__ = ["grade", "rl"]


def __getattr__(name: str) -> object:
    """Each part is loaded when it is first asked for, so the simulator comes without the grader."""
    if name == "grade":
        return importlib.import_module(".exercise.answer_key", __name__).EXERCISE
    if name == "rl":
        return importlib.import_module(".rl", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
