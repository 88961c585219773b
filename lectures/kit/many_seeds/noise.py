"""Each run's random numbers: the stream of `torch.manual_seed(seed)`, continued in compiled code.

torch's generator is the Mersenne Twister. Drawing from it in Python took as long as playing.
A run's state is a row in each of three arrays: its last 624 `words`, its next `draws`, and how many
of those are `used`.
"""

import math

import numpy as np

from throw_sim.jit import Array, compiled, inlined

from .maths import log, sin_cos
from .simd import LANES, load, store

Noise = tuple[Array, Array, Array]  # words, draws, used
MEMORY, DRAWS = 624, 8 * LANES
BLOCK = 2 * DRAWS  # a float64 takes two words


def seeded(seeds: list[int]) -> Noise:
    words = np.zeros((len(seeds), MEMORY + BLOCK), dtype=np.uint32)
    twister = np.random.RandomState(0)
    for row, seed in zip(words, seeds, strict=True):
        twister.seed(seed)
        row[:MEMORY] = twister.get_state(legacy=False)["state"]["key"]
    return words, np.zeros((len(seeds), DRAWS)), np.full((len(seeds), 8), DRAWS)  # a cache line to a count


@inlined
def advance(words: Array, count: int) -> None:
    """Leave the next `count` outputs, at most BLOCK, in `words[MEMORY:]`."""
    for k in range(count):
        mixed = (words[k] & 0x80000000) | (words[k + 1] & 0x7FFFFFFF)
        words[k + MEMORY] = words[k + 397] ^ (mixed >> 1) ^ (-(mixed & 1) & 0x9908B0DF)
    later = words[count:]
    for k in range(MEMORY):
        words[k] = later[k]
    for k in range(MEMORY, MEMORY + count):
        word = words[k] ^ (words[k] >> 11)
        word ^= (word << 7) & 0x9D2C5680
        word ^= (word << 15) & 0xEFC60000
        words[k] = word ^ (word >> 18)


@compiled
def uniform_float32(words: Array, count: int) -> Array:
    """What `torch.rand(count)` would give each run."""
    result = np.empty((len(words), count))
    for run in range(len(words)):
        for first in range(0, count, BLOCK):
            wanted = min(BLOCK, count - first)
            advance(words[run], wanted)
            for k in range(wanted):
                result[run, first + k] = (words[run, MEMORY + k] & 0xFFFFFF) / 2**24
    return result


@compiled
def refill(words: Array, draws: Array, run: int, gaussian: bool) -> None:
    """Standard normal draws by Box and Muller's method, or else Gumbel draws.

    `Categorical` picks the largest p / q, with q an exponential draw: the largest logit - log q.
    """
    advance(words[run], BLOCK)
    for k in range(DRAWS):
        high, low = words[run, MEMORY + 2 * k] & 0x1FFFFF, words[run, MEMORY + 2 * k + 1]
        draws[run, k] = (high * 2.0**32 + low) / 2**53
    half = DRAWS // 2
    for k in range(0, half if gaussian else DRAWS, LANES):
        exponential = 0.0 - log(1.0 - load(draws, run, k))
        store(draws, run, k, exponential if gaussian else 0.0 - log(exponential))
    for k in range(half if gaussian else 0):
        radius = math.sqrt(2 * draws[run, k])
        sin, cos = sin_cos(2 * math.pi * draws[run, half + k])
        draws[run, k], draws[run, half + k] = radius * sin, radius * cos


@inlined
def draw(noise: Noise, run: int, gaussian: bool) -> float:
    words, draws, used = noise
    if used[run, 0] == DRAWS:
        refill(words, draws, run, gaussian)
        used[run, 0] = 0
    used[run, 0] += 1
    return draws[run, used[run, 0] - 1]
