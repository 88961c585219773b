"""The course's notebooks, and what they import."""

from __future__ import annotations  # so that an old Python gets as far as being told that it is too old

from pathlib import Path

# By name, so that a scratch copy with the answers in it is never handed out.
NAMES = [
    "01_cartpole_by_hand",
    "02_reinforce_cartpole",
    "03_baselines",
    "04_cup_throw",
    "05_actor_critic",
    "06_ppo",
    "07_swing_up",
    "08_your_own_ppo",
    "09_language_models",
]
PACKAGES = ["classroom", "lectures", "throw_sim"]
HERE = Path(__file__).parent
# The students' zip keeps the masters apart, so that unpacking it can overwrite nobody's work.
IN_STUDENTS_ZIP = (HERE / "originals").is_dir()
MASTERS = HERE / "originals" if IN_STUDENTS_ZIP else HERE


def notebooks() -> list[Path]:
    """The lectures in teaching order. A students' zip has those released so far."""
    return [path for name in NAMES if (path := MASTERS / f"{name}.ipynb").exists()]
