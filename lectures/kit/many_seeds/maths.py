"""Elementary functions from plain arithmetic, because C maths libraries disagree in the last bit."""

import math

import numpy as np

from throw_sim.jit import inlined

from .simd import Lanes, exponent, if_above, power_of_two

# Taylor coefficients, the highest power first.
SINE = tuple((-1) ** (n // 2) / math.factorial(n) for n in range(17, 2, -2))
COSINE = tuple((-1) ** (n // 2) / math.factorial(n) for n in range(16, 3, -2))
EXP = tuple(1 / math.factorial(n) for n in range(13, -1, -1))
ATANH = tuple(1 / n for n in range(21, 0, -2))

# Constants in parts that end in zero bits, so that their small multiples are exact.
HALF_PI = (1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21)
LN2 = (0.6931471803691238, 1.9082149292705877e-10)
ROUNDER = 1.5 * 2.0**52  # adding this leaves no bits for a fraction
SQRT2 = math.sqrt(2)


@inlined
def polynomial(x: Lanes, coefficients: tuple[float, ...]) -> Lanes:
    total = coefficients[0] * x + coefficients[1]
    for coefficient in coefficients[2:]:
        total = total * x + coefficient
    return total


@inlined
def small_sin_cos(x: float) -> tuple[float, float]:
    """For |x| ≤ π/4. The lecturer's run depends on this very order; see docs/reproducibility.md."""
    z, head = x * x, np.rint(128 * x) / 128
    sin = x + (polynomial(z, SINE) * x) * z
    cos = (1 - 0.5 * head * head) + (z * z * polynomial(z, COSINE) - 0.5 * (x - head) * (x + head))
    return sin, cos


@inlined
def sin_cos(x: float) -> tuple[float, float]:
    if abs(x) <= math.pi / 4:
        return small_sin_cos(x)
    quarters = np.rint(x * (2 / math.pi))
    sin, cos = small_sin_cos(x - quarters * HALF_PI[0] - quarters * HALF_PI[1] - quarters * HALF_PI[2])
    if int(quarters) & 1:
        sin, cos = cos, -sin
    return (-sin, -cos) if int(quarters) & 2 else (sin, cos)


@inlined
def exp(x: Lanes) -> Lanes:
    x = if_above(x, 700.0, 700.0, if_above(-700.0, x, -700.0, x))
    n = x * (1 / (LN2[0] + LN2[1])) + ROUNDER - ROUNDER
    return polynomial(x - n * LN2[0] - n * LN2[1], EXP) * power_of_two(n)


@inlined
def log(x: Lanes) -> Lanes:
    """Splits x into 2**n * m with m near 1, and uses log m = 2 atanh((m - 1) / (m + 1))."""
    n = exponent(x * SQRT2)
    m = x * power_of_two(0.0 - n)
    s = (m - 1.0) / (m + 1.0)
    return n * LN2[0] + (2.0 * s * polynomial(s * s, ATANH) + n * LN2[1])


@inlined
def tanh(x: Lanes) -> Lanes:
    return 1.0 - 2.0 / (exp(x + x) + 1.0)
