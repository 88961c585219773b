"""The cup exercise: a point each for the gradient, the updates and the landing."""

from classroom.marking.exercise import Exercise

from .gradient import GRADIENT
from .landing import Landing
from .updates import Updates

EXERCISE = Exercise(
    name="cup",
    lecture=4,
    functions=["policy_gradient", "reinforce", "train"],
    checks=[GRADIENT, Updates(), Landing()],
    called="grade",
)
