"""Pendulum. As in gymnasium, the terms that hold the float32 torque are worked out in float32."""

import math

import numpy as np
from gymnasium.envs.classic_control.pendulum import PendulumEnv

from throw_sim.jit import inlined

from ..maths import sin_cos

ENVIRONMENT = PendulumEnv
START = [(-math.pi, math.pi), (-1.0, 1.0)]


def constants(env: PendulumEnv) -> tuple[float, ...]:
    gravity_gain, torque_gain = 3 * env.g / (2 * env.l), 3.0 / (env.m * (env.l * env.l))
    return tuple(map(float, (gravity_gain, torque_gain, env.dt, env.max_torque, env.max_speed)))


@inlined
def observe(state: np.ndarray, observation: np.ndarray) -> None:
    observation[1], observation[0] = sin_cos(state[0])
    observation[2] = state[1]


@inlined
def step(constants: tuple[float, ...], state: np.ndarray, action: np.ndarray) -> tuple[float, bool]:
    gravity_gain, torque_gain, dt, max_torque, max_speed = constants
    angle, speed = state[0], state[1]
    torque = np.float32(min(max(action[0], -max_torque), max_torque))
    from_upright = (angle + math.pi) % (2 * math.pi) - math.pi
    cost = from_upright * from_upright + 0.1 * (speed * speed) + np.float32(0.001) * (torque * torque)
    speed += (gravity_gain * sin_cos(angle)[0] + np.float32(torque_gain) * torque) * dt
    state[1] = min(max(speed, -max_speed), max_speed)
    state[0] = angle + state[1] * dt
    return -cost, False
