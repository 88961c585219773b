"""CartPole. The pole amplifies a single ulp, so the order of operations is gymnasium's."""

import numpy as np
from gymnasium.envs.classic_control.cartpole import CartPoleEnv

from throw_sim.jit import inlined

from ..maths import sin_cos

ENVIRONMENT = CartPoleEnv
START = [(-0.05, 0.05)] * 4


def constants(env: CartPoleEnv) -> tuple[float, ...]:
    pole = env.gravity, env.masspole, env.total_mass, env.length, env.polemass_length
    rules = env.x_threshold, env.theta_threshold_radians, env._sutton_barto_reward
    return tuple(map(float, (*pole, env.force_mag, env.tau, env.kinematics_integrator == "euler", *rules)))


@inlined
def observe(state: np.ndarray, observation: np.ndarray) -> None:
    for i in range(4):
        observation[i] = state[i]


@inlined
def step(constants: tuple[float, ...], state: np.ndarray, action: np.ndarray) -> tuple[float, bool]:
    gravity, pole_mass, mass, half_length, moment, force, tau, euler = constants[:8]
    max_position, max_angle, only_punish = constants[8:]
    x, speed, angle, spin = state[0], state[1], state[2], state[3]
    sin, cos = sin_cos(angle)
    shove = ((2.0 * action[0] - 1.0) * force + moment * (spin * spin) * sin) / mass
    inertia = half_length * (4.0 / 3.0 - pole_mass * (cos * cos) / mass)
    spin_rate = (gravity * sin - cos * shove) / inertia
    state[1] = speed + tau * (shove - moment * spin_rate * cos / mass)
    state[3] = spin + tau * spin_rate
    state[0] = x + tau * (speed if euler else state[1])
    state[2] = angle + tau * (spin if euler else state[3])
    fallen = abs(state[0]) > max_position or abs(state[2]) > max_angle
    return (0.0 - fallen if only_punish else 1.0), fallen
