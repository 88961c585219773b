"""Python loads this at start-up. It makes `uniform` one fused multiply-add, as on Apple silicon."""

import copy
from fractions import Fraction

import numpy as np

fused = np.vectorize(
    lambda low, width, draw: float(Fraction(low) + Fraction(width) * Fraction(draw)), [float]
)


class Generator(np.random.Generator):
    def __deepcopy__(self, memo):
        return Generator(copy.deepcopy(self.bit_generator, memo))

    def uniform(self, low=0.0, high=1.0, size=None):
        low, high = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
        return fused(low, high - low, self.random(np.broadcast(low, high).shape if size is None else size))[
            ()
        ]


np.random.Generator = Generator
np.random.default_rng = lambda seed=None, plain=np.random.default_rng: Generator(plain(seed).bit_generator)
