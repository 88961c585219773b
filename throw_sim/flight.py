"""One throw in full: its path, and whether it went in."""

from dataclasses import dataclass

import numpy as np

from . import physics
from .physics import BALL_RADIUS, CUP_HEIGHT, CUP_RADIUS, CUP_X, CUP_Y

PATH_STEP = 0.005  # seconds


@dataclass(frozen=True, eq=False, repr=False)
class Throw:
    """Animates when it is a cell's last value."""

    miss: float
    in_cup: bool
    landing: np.ndarray  # (x, y, z)
    path: np.ndarray  # (n, 3): every PATH_STEP from the hand, and last the landing

    def __repr__(self) -> str:
        return f"{'In the cup' if self.in_cup else 'Missed'}: {100 * self.miss:.1f} cm from the centre"

    def _repr_png_(self) -> bytes:
        from .pictures import animate_throw  # matplotlib is slow to load, and grading does without it

        return animate_throw(self.path, self.in_cup, repr(self)).png


def clears_rim(nodes: np.ndarray) -> bool:
    """Whether the ball stays off the rim, from first coming level with it until it is wholly below."""
    first = max(physics.falls_through(nodes, CUP_HEIGHT + BALL_RADIUS), 0.0)
    last = physics.falls_through(nodes, CUP_HEIGHT - BALL_RADIUS)
    x, y, z = physics.positions(nodes, np.linspace(first, last, 400)).T
    return bool(np.hypot(np.hypot(x - CUP_X, y - CUP_Y) - CUP_RADIUS, z - CUP_HEIGHT).min() > BALL_RADIUS)


def simulate(theta: np.ndarray, drag: float = physics.DRAG) -> Throw:
    nodes = physics.fly(theta, drag, np.empty((physics.MAX_NODES, 6)))
    time, miss = physics.land(nodes)
    path = physics.positions(nodes, np.append(np.arange(0, time, PATH_STEP), time))
    through_mouth = miss < CUP_RADIUS and physics.falls_through(nodes, CUP_HEIGHT) >= 0
    return Throw(miss, through_mouth and clears_rim(nodes), path[-1], path)
