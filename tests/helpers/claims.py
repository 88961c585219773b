"""What it takes for a lecture to name a winner."""

import numpy as np

from lectures import kit
from lectures.kit.intervals import median_interval


def beats(better, worse):
    """Whether the whole interval of the difference lies above zero."""
    print(kit.median_of(better), "against", kit.median_of(worse), "is", kit.difference_of(better, worse))
    return median_interval(np.subtract(better, worse))[0] > 0
