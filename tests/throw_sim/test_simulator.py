"""The cup throw against scipy and the closed form, and the rules of `rl`."""

import io
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.integrate import solve_ivp
from scipy.optimize import minimize

from tests.helpers.handins import AS_RELEASED
from tests.helpers.notebooks import definitions
from throw_sim import physics, pictures, rl
from throw_sim.flight import simulate
from throw_sim.physics import BALL_RADIUS, CUP_HEIGHT, CUP_RADIUS, CUP_X, CUP_Y, DRAG, GRAVITY

pytestmark = pytest.mark.lecture(4)


def thetas(limit):
    return st.lists(st.floats(-limit, limit), min_size=3, max_size=3).map(np.array)


def scipy_flight(theta):
    def motion(_, state):
        return [*state[3:], *(-DRAG * np.linalg.norm(state[3:]) * state[3:] - [0, 0, GRAVITY])]

    events = [lambda _, state, height=height: state[2] - height for height in (CUP_HEIGHT, BALL_RADIUS)]
    for event in events:
        event.direction = -1
    events[1].terminal = True
    start = np.concatenate(physics.launch(theta))
    return solve_ivp(
        motion, (0, 3), start, events=events, rtol=1e-10, atol=1e-12, max_step=0.01, dense_output=True
    )


@settings(max_examples=150)
@given(st.one_of(thetas(5), thetas(80)))
@example(np.array([0, 0, -24.8]))
@example(np.array([0, 0, -25.2]))
@example(np.array([0, 1e9, 1e9]))
@example(np.array([0, -1e9, -1e9]))
def test_landing_agrees_with_scipy(theta):
    at_rim, at_table = scipy_flight(theta).y_events
    expected = (at_rim if len(at_rim) else at_table)[0, :3]
    throw = rl.throw(theta)
    assert np.linalg.norm(throw.landing - expected) < 1e-4
    assert throw.miss == pytest.approx(np.hypot(expected[0] - CUP_X, expected[1] - CUP_Y), abs=1e-4)


@given(thetas(80))
def test_without_drag_it_is_a_parabola(theta):
    start, velocity = map(np.array, physics.launch(theta))
    top = start[2] + velocity[2] ** 2 / (2 * GRAVITY)
    height = CUP_HEIGHT if top >= CUP_HEIGHT else BALL_RADIUS
    time = velocity[2] / GRAVITY + np.sqrt(2 * (top - height) / GRAVITY)
    np.testing.assert_allclose(
        simulate(theta, drag=0.0).landing, [*(start + time * velocity)[:2], height], atol=1e-9
    )


@given(thetas(80))
def test_the_ball_leaves_the_end_of_the_arm_at_right_angles(theta):
    hand, velocity = map(np.array, physics.launch(theta))
    arm = hand - [0, 0, physics.SHOULDER_HEIGHT]
    assert np.linalg.norm(arm) == pytest.approx(physics.ARM_LENGTH)
    assert arm @ velocity == pytest.approx(0, abs=1e-12)


def test_in_cup_means_clear_of_the_rim():
    seen = set()
    perfect = minimize(lambda theta: rl.rollout(theta) ** 2, [1.9, 1.6, -0.9]).x
    for theta in np.random.default_rng(0).normal(perfect, 0.3, (120, 3)):
        flight = scipy_flight(theta)
        x, y, z = flight.sol(np.linspace(0, flight.t[-1], 20_000))[:3]
        gap = np.hypot(np.hypot(x - CUP_X, y - CUP_Y) - CUP_RADIUS, z - CUP_HEIGHT).min() - BALL_RADIUS
        throw = rl.throw(theta)
        assert throw.in_cup == (gap > 0 and throw.miss < CUP_RADIUS)
        seen.add((throw.in_cup, throw.miss < CUP_RADIUS - BALL_RADIUS))
    assert seen - {(False, True)} == {(True, True), (False, False)}
    assert (False, True) in seen or not AS_RELEASED  # a slanting ball needs more room than a falling one


@given(thetas(np.finfo(float).max))
@example(np.array([1e300, -1e300, 1e300]))
def test_one_finite_reward_by_every_door(theta):
    reward = rl.rollout(theta)
    assert type(reward) is float and -10 < reward <= 0
    assert reward == rl.rollouts([theta, [0, 0, 0]])[0] == -rl.throw(theta).miss


def test_scale_and_continuity_near_the_cup():
    start = rl.throw([0, 0, 0])
    assert start.miss >= 0.15 and not start.in_cup
    assert all(0.03 < np.linalg.norm(rl.throw(unit).landing - start.landing) < 0.07 for unit in np.eye(3))
    line = np.linspace([-6, -6, 6], [6, 6, -6], 100_001)
    assert np.abs(np.diff(rl.rollouts(line))).max() < 2e-5


@pytest.mark.elsewhere
def test_the_model_solution_nearly_always_lands():
    train = definitions("04")["train"]
    missed = [seed for seed in range(10_000) if not rl.throw(train(seed)).in_cup]
    assert len(missed) <= 10 and not set(rl.SEEDS) & set(missed)


@pytest.mark.parametrize("kind", [int, np.float32, np.int8, np.uint64, np.longdouble, Fraction, Decimal])
def test_any_number_type(kind):
    numbers = [kind(1), kind(2), kind(0)]
    assert {rl.rollout(box(numbers)) for box in (list, tuple, np.array)} == {rl.rollout([1.0, 2.0, 0.0])}


@pytest.mark.parametrize(
    "theta",
    [
        [1, 2],
        3.0,
        [[1, 2, 3]],
        [1, np.nan, 3],
        [np.inf, 0, 0],
        "123",
        ["1", "2", "3"],
        [1, None, 3],
        [1j, 0, 0],
        [1, [2], 3],
    ],
)
def test_a_bad_theta_is_explained_and_free(theta):
    with rl.budget(5) as log:
        for call in [rl.rollout, rl.throw, lambda theta: rl.rollouts([theta])]:
            with pytest.raises(ValueError, match=r"must be .*\[aim, power, release\]"):
                call(theta)
    assert len(log) == 0


def test_budgets_count_record_and_nest():
    theta = np.zeros(3)
    with rl.budget(4) as outer:
        rl.rollout(theta)
        theta += 1
        with rl.budget(10) as inner:
            rl.throw(theta)
            rl.rollouts([theta * 2])[0] = 99
            with pytest.raises(rl.BudgetExceeded):
                rl.rollouts([theta, theta])
        rl.rollout(theta)
        with pytest.raises(rl.BudgetExceeded):
            rl.rollout(theta)
    assert (len(outer), len(inner)) == (4, 2)
    assert outer.thetas[:, 0].tolist() == [0, 1, 2, 1]
    assert outer.rewards.tolist() == rl.rollouts(outer.thetas).tolist()


@pytest.mark.parametrize("theta", [[0, 0, 0], [1.9, 1.6, -0.9], [-99, 99, -10], [99, -99, -99]])
def test_any_throw_animates(theta):
    assert Image.open(io.BytesIO(rl.throw(theta)._repr_png_())).n_frames > 5


def test_it_imports_neither_torch_nor_lectures():
    program = "import sys, throw_sim.pictures, classroom.handins.child"
    program += "; sys.exit('torch' in sys.modules or 'lectures' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_threads_keep_their_own_budgets():
    together = threading.Barrier(2)

    def throw_100(_):
        with rl.budget(1000) as log:
            together.wait()
            rl.rollouts(np.zeros((100, 3)))
            together.wait()
        return len(log)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(throw_100, range(2))) == [100, 100]
        assert len(rl.rollouts(np.zeros((5000, 3)))) == 5000
        with rl.budget(10) as log:
            list(pool.map(rl.rollout, np.zeros((7, 3))))
    assert len(log) == 7


@pytest.mark.parametrize("place", [(1.60, -0.15), (2.00, 0.20)])
def test_a_moved_cup_is_drawn_whole(monkeypatch, place):
    monkeypatch.setattr(pictures, "CUP_X", place[0])
    monkeypatch.setattr(pictures, "CUP_Y", place[1])
    above = pictures.stage(rl.throw([0, 0, 0]).path)[2]
    for (low, high), centre in zip([above.get_xlim(), above.get_ylim()], place, strict=True):
        assert low < centre - pictures.CUP_RADIUS and centre + pictures.CUP_RADIUS < high
