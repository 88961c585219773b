"""An underarm throw of a table-tennis ball at a cup, in metres and seconds.

x points ahead, y to the left and z up, from the table below the shoulder. Heights are the ball's centre's.
"""

import math

import numpy as np

from .jit import Array, compiled, inlined

Vector = tuple[float, float, float]

GRAVITY = 9.81
BALL_RADIUS, BALL_MASS, DRAG_COEFFICIENT, AIR_DENSITY = 0.02, 0.0027, 0.5, 1.2
DRAG = AIR_DENSITY * DRAG_COEFFICIENT * math.pi * BALL_RADIUS**2 / (2 * BALL_MASS)  # slows by DRAG * speed²
SHOULDER_HEIGHT, ARM_LENGTH = 0.55, 0.5
CUP_X, CUP_Y, CUP_RADIUS, CUP_HEIGHT = 1.83, 0.12, 0.045, 0.12

# A control is middle + reach * tanh(offset + gain * parameter).
AIM = (0.0, math.radians(45), 0.0, 0.045)  # the turn to the left
POWER = (8.0, 6.0, 0.0, 0.038)  # the swing, in radians a second
RELEASE = (math.radians(45), math.radians(40), 0.4, 0.055)  # the arm's angle past hanging straight down

TIME_STEP = 1 / 16
MAX_NODES = 32  # the highest throw is down in 1.5 s, even without drag


@compiled
def control(parameter: float, middle: float, reach: float, offset: float, gain: float) -> float:
    return middle + reach * math.tanh(offset + gain * parameter)


@compiled
def launch(theta: Array) -> tuple[Vector, Vector]:
    """The hand's position and velocity as it lets go."""
    turn = control(theta[0], *AIM)
    swing = control(theta[1], *POWER)
    angle = control(theta[2], *RELEASE)
    ahead, left = math.cos(turn), math.sin(turn)
    sin, cos = math.sin(angle), math.cos(angle)
    out, speed = ARM_LENGTH * sin, ARM_LENGTH * swing
    position = out * ahead, out * left, SHOULDER_HEIGHT - ARM_LENGTH * cos
    return position, (speed * cos * ahead, speed * cos * left, speed * sin)


@inlined
def plus(a: Vector, scale: float, b: Vector) -> Vector:
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]


@inlined
def acceleration(v: Vector, drag: float) -> Vector:
    return plus((0.0, 0.0, -GRAVITY), -drag * math.sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]), v)


@compiled
def fly(theta: Array, drag: float, nodes: Array) -> Array:
    """Runge-Kutta steps until the ball is past the table. Returns the rows (position, velocity) filled."""
    p, v = launch(theta)
    h = TIME_STEP
    for n in range(MAX_NODES):
        for i in range(3):
            nodes[n, i], nodes[n, 3 + i] = p[i], v[i]
        if p[2] < BALL_RADIUS:
            break
        a1 = acceleration(v, drag)
        a2 = acceleration(plus(v, h / 2, a1), drag)
        a3 = acceleration(plus(v, h / 2, a2), drag)
        a4 = acceleration(plus(v, h, a3), drag)
        middle = plus(a2, 1.0, a3)
        p = plus(plus(p, h, v), h * h / 6, plus(a1, 1.0, middle))
        v = plus(v, h / 6, plus(plus(a1, 2.0, middle), 1.0, a4))
    return nodes[: n + 1]


@inlined
def between(nodes: Array, time: float, axis: int) -> tuple[float, float]:
    """One coordinate and its velocity, on the cubic through the nodes on either side of `time`."""
    n = min(int(time / TIME_STEP), len(nodes) - 2)
    s, rise = time / TIME_STEP - n, nodes[n + 1, axis] - nodes[n, axis]
    first, last = TIME_STEP * nodes[n, 3 + axis], TIME_STEP * nodes[n + 1, 3 + axis]
    square, cube = 3 * rise - 2 * first - last, first + last - 2 * rise
    position = nodes[n, axis] + s * (first + s * (square + s * cube))
    return position, (first + s * (2 * square + 3 * s * cube)) / TIME_STEP


@compiled
def falls_through(nodes: Array, height: float) -> float:
    """When the ball comes down through `height`, or -1 if it never gets that high.

    Height is concave in time, so Newton's method from the end closes in without overshooting.
    """
    time = (len(nodes) - 1) * TIME_STEP
    for _ in range(60):
        z, climb = between(nodes, time, 2)
        if height - z < 1e-13:
            break
        if climb >= 0:
            return -1.0
        time += (height - z) / climb
        if time < 0:
            return -1.0
    return time


@compiled
def land(nodes: Array) -> tuple[float, float]:
    """The time of the landing, and its horizontal distance from the centre of the cup."""
    time = falls_through(nodes, CUP_HEIGHT)
    if time < 0:
        time = falls_through(nodes, BALL_RADIUS)
    return time, math.hypot(between(nodes, time, 0)[0] - CUP_X, between(nodes, time, 1)[0] - CUP_Y)


@compiled
def rewards(thetas: Array) -> Array:
    nodes = np.empty((MAX_NODES, 6))
    result = np.empty(len(thetas))
    for i in range(len(thetas)):
        result[i] = -land(fly(thetas[i], DRAG, nodes))[1]
    return result


@compiled
def positions(nodes: Array, times: Array) -> Array:
    result = np.empty((len(times), 3))
    for i in range(len(times)):
        for axis in range(3):
            result[i, axis] = between(nodes, times[i], axis)[0]
    return result
