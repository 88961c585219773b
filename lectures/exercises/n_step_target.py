"""Lecture 05: n real rewards, and then the critic."""

from classroom.marking import Cases, Exercise, Slip, model_answer


@model_answer
def model(
    rewards: list, next_values: list, terminated: bool, n: int, gamma: float, slip: str = "", ending: str = ""
) -> float:
    steps = min(n + (slip == "one more"), len(rewards))
    total = sum((1 if slip == "flat" else gamma**t) * rewards[t] for t in range(steps))
    at_end = steps == len(rewards)
    stops = {"": at_end and terminated, "never": False, "always": at_end, "early": terminated}[ending]
    power = {"fixed power": n, "no power": 0, "short power": steps - 1}.get(slip, steps)
    return total + (0 if stops else gamma**power * next_values[steps - 1])


def cases(rewards: list, next_values: list, reaches: list[int], gamma: float) -> list[dict]:
    episode = {"rewards": rewards, "next_values": next_values}
    return [episode | {"terminated": fell, "n": n, "gamma": gamma} for n in reaches for fell in [False, True]]


CASES = [
    *cases([2.0], [30.0], [1, 2], gamma=0.9),
    *cases([1.0, 2.0, 4.0], [30.0, 50.0, 70.0], [1, 2, 3, 4, 5], gamma=0.9),
    *cases([0.0, -1.0, 0.0, 1.0], [0.5, -0.25, 0.75, 0.5], [2, 3, 9], gamma=1.0),
]
HIDDEN = cases([3.0, 1.0, 5.0, 2.0], [20.0, 45.0, 10.0, 60.0], [3, 4, 6], gamma=0.8)
SLIPS = [
    Slip("bootstraps through a termination", "After a fall there is no future to estimate.", ending="never"),
    Slip(
        "stops at a truncation",
        "The clock ended the episode, but its last state still has a value.",
        ending="always",
    ),
    Slip("termination applied too soon", "A fall matters only if the n steps reach it.", ending="early"),
    Slip("rewards not discounted", "A later reward counts for less.", slip="flat"),
    Slip("one reward too many", "n = 1 should use a single reward.", slip="one more"),
    Slip("value not discounted", "The critic's estimate lies some steps ahead too.", slip="no power"),
    Slip(
        "value discounted too little",
        "It starts one step after the last reward you count.",
        slip="short power",
    ),
    Slip(
        "value discounted too much",
        "When the episode is shorter than n, fewer steps pass.",
        slip="fixed power",
    ),
]
CHECK = Cases("n_step_target", CASES, model, SLIPS, HIDDEN)
EXERCISE = Exercise("n_step_target", lecture=5, functions=["n_step_target"], checks=[CHECK])
