"""Acrobot: two links, with a motor at the elbow. The equations are those of Sutton and Barto's book."""

import math

import numpy as np
from gymnasium.envs.classic_control.acrobot import AcrobotEnv

from throw_sim.jit import inlined

from ..maths import sin_cos

ENVIRONMENT = AcrobotEnv
START = [(-0.1, 0.1)] * 4
GRAVITY = 9.8

Four = tuple[float, float, float, float]  # the shoulder's angle, the elbow's, and the speed of each


def constants(env: AcrobotEnv) -> tuple[float, ...] | None:
    if env.torque_noise_max or env.book_or_nips != "book" or list(env.AVAIL_TORQUE) != [-1, 0, 1]:
        return None
    links = env.LINK_MASS_1, env.LINK_MASS_2, env.LINK_LENGTH_1, env.LINK_COM_POS_1, env.LINK_COM_POS_2
    return tuple(map(float, (*links, env.LINK_MOI, env.dt, env.MAX_VEL_1, env.MAX_VEL_2)))


@inlined
def observe(state: np.ndarray, observation: np.ndarray) -> None:
    observation[1], observation[0] = sin_cos(state[0])
    observation[3], observation[2] = sin_cos(state[1])
    observation[4], observation[5] = state[2], state[3]


@inlined
def rates(constants: tuple[float, ...], state: Four, torque: float) -> Four:
    mass1, mass2, length, centre1, centre2, inertia = constants[:6]
    shoulder, elbow, speed1, speed2 = state
    sin1, cos1 = sin_cos(shoulder)
    sin2, cos2 = sin_cos(elbow)
    coupling = mass2 * length * centre2
    lower = mass2 * centre2 * centre2 + inertia  # moments of inertia
    shared = lower + coupling * cos2
    whole = mass1 * centre1 * centre1 + inertia + mass2 * length * length + shared + coupling * cos2
    pull2 = mass2 * centre2 * GRAVITY * (sin1 * cos2 + cos1 * sin2)
    pull1 = (mass1 * centre1 + mass2 * length) * GRAVITY * sin1 + pull2
    pull1 -= coupling * sin2 * speed2 * (speed2 + 2 * speed1)
    at_elbow = torque + shared / whole * pull1 - coupling * sin2 * speed1 * speed1 - pull2
    acceleration2 = at_elbow / (lower - shared * shared / whole)
    return speed1, speed2, -(shared * acceleration2 + pull1) / whole, acceleration2


@inlined
def wrapped(angle: float) -> float:
    return angle - 2 * math.pi * np.rint(angle / (2 * math.pi))


@inlined
def moved(state: Four, rate: Four, time: float) -> Four:
    a, b, c, d = state
    return a + time * rate[0], b + time * rate[1], c + time * rate[2], d + time * rate[3]


@inlined
def step(constants: tuple[float, ...], state: np.ndarray, action: np.ndarray) -> tuple[float, bool]:
    dt, max_speed1, max_speed2 = constants[6:]
    start = trial = end = state[0], state[1], state[2], state[3]
    for share, reach in ((1 / 6, 0.5), (1 / 3, 0.5), (1 / 3, 1.0), (1 / 6, 0.0)):  # Runge and Kutta's rule
        rate = rates(constants, trial, action[0] - 1.0)
        end = moved(end, rate, share * dt)
        trial = moved(start, rate, reach * dt)
    state[0], state[1] = wrapped(end[0]), wrapped(end[1])
    state[2] = min(max(end[2], -max_speed1), max_speed1)
    state[3] = min(max(end[3], -max_speed2), max_speed2)
    high_enough = -sin_cos(state[0])[1] - sin_cos(state[0] + state[1])[1] > 1
    return (0.0 if high_enough else -1.0), high_enough
