"""The students' cases catch every mutant of a notebook's answer that behaves differently, and no other.

Behaviour is decided here, on random inputs such as the lectures make, with nothing of the checks.
"""

import functools
from collections import Counter
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
import torch

from classroom.marking.side_effects import without_side_effects
from lectures import checks
from tests.helpers.handins import CORRECT
from tests.helpers.mutants import mutants
from tests.helpers.notebooks import tagged, takeaway
from throw_sim import rl

TRIALS = 40
TRAIN = CORRECT[CORRECT.index("def train") :]
pytestmark = pytest.mark.filterwarnings("ignore")  # mutants divide by zero, and worse


def tensors(*arrays):
    return [torch.tensor(array) for array in arrays]


def best_baseline(answer, rng):
    episodes, parameters = rng.integers(2, 30, 2)
    return answer(*tensors(rng.uniform(8, 200, episodes), rng.normal(0, 2, (episodes, parameters))))


def policy_gradient(answer, rng):
    mu, sigma = rng.normal(0, 1, 3), rng.uniform(0.05, 1)
    thetas = rng.normal(mu, sigma, (rng.integers(1, 20), 3))
    return answer(thetas, rl.rollouts(thetas), mu, sigma)


def reinforce(answer, rng):
    """Noise and its negative are equally good, so the result is the same for a loop that swaps them."""
    settings = rng.normal(0, 1, 3), *rng.uniform([0.1, 1, 0.5], [1, 5, 1]).tolist(), *rng.integers(2, 6, 2)
    seed, ends = rng.integers(1000), []
    for sign in [1, -1]:
        draws = np.random.default_rng(seed)
        signed = SimpleNamespace(standard_normal=lambda *size, s=sign, d=draws: s * d.standard_normal(*size))
        ends.append(answer(*settings, signed))
    return np.sort(ends, axis=0)


def n_step_target(answer, rng):
    rewards, next_values = rng.normal(1, 3, (2, rng.integers(1, 7))).tolist()
    return answer(rewards, next_values, rng.random() < 0.5, int(rng.integers(1, 8)), rng.uniform(0.8, 1))


def clipped_share(answer, rng):
    mask = np.arange(40) < rng.integers(1, 41, (5, 1))
    ratio, A = rng.lognormal(0, 0.4, mask.shape), rng.normal(0, 1, mask.shape)
    return answer(*tensors(ratio, A, mask), rng.uniform(0.1, 0.3))


def gaussian_log_prob(answer, rng):
    steps, d = rng.integers(2, 9), rng.integers(1, 4)
    return answer(*tensors(*rng.normal(0, 1, (2, steps, d)), rng.normal(0, 0.5, d)))


@functools.cache
def lecture_08_rollout():
    lecture = {}
    exec(takeaway(), lecture)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        envs = gym.make_vec("CartPole-v1", 8, max_episode_steps=15)
        agent = lecture["Agent"](envs)
        rollout = next(lecture["rollouts"](envs, agent, 0, 200, []))
    agent.rescale.watch(rollout.states)
    return rollout, agent.critic(rollout.states)[..., 0], agent.critic(rollout.next_states)[..., 0]


def estimate_advantages(answer, rng):
    rollout, V, next_V = lecture_08_rollout()
    start = rng.integers(180)
    steps = slice(start, start + rng.integers(2, 20))
    buffers = [rollout.rewards, V, next_V, rollout.terminated, rollout.truncated]
    result = answer(*(buffer[steps] for buffer in buffers), *rng.uniform(0.8, 1, 2).tolist())
    return result[rollout.real[steps]].numpy()  # which refuses a gradient


def ppo_loss(answer, rng):
    size = rng.integers(4, 30)
    old = np.log(rng.uniform(0.1, 0.6, size))
    change, A, values, targets, entropies = rng.normal(0, [[0.3], [1], [3], [3], [1]], (5, size))
    given = tensors(old + change, old, A, values[:, None], targets, entropies)
    leaves = [given[place].requires_grad_() for place in (0, 3, 5)]
    loss = answer(*given, rng.uniform(0.1, 0.3), rng.uniform(0, 0.1))
    slopes = torch.autograd.grad(loss, leaves, materialize_grads=True)
    return torch.cat([part.flatten() for part in [loss.detach(), *slopes]])


def pass_at_k(answer, rng):
    triples = [(n, rng.integers(n + 1), rng.integers(1, n + 1)) for n in rng.integers(1, 17, 5)]
    return [answer(*map(int, triple)) for triple in triples]


USES = [
    ("03", "best_baseline", best_baseline),
    ("04", "cup", policy_gradient),
    ("04", "cup", reinforce),
    ("05", "n_step_target", n_step_target),
    ("06", "clipped_share", clipped_share),
    ("07", "gaussian_log_prob", gaussian_log_prob),
    ("08", "ppo", estimate_advantages),
    ("08", "ppo", ppo_loss),
    ("09", "pass_at_k", pass_at_k),
]


def functions_of(sources):
    namespace = {"np": np, "torch": torch, "rl": rl}
    exec("\n".join([*sources, TRAIN]), namespace)
    return namespace


def behaviour(use, answer, expected):
    for seed, right in enumerate(expected):
        try:
            result = np.asarray(use(answer, np.random.default_rng(seed)), dtype=float)
        except Exception:
            return "fails"
        if result.shape != right.shape or not np.allclose(result, right, rtol=1e-6, atol=1e-9):
            return "differs"
    return "same"


@functools.cache
def tried(number, use):
    """Each mutant's source, the lecture's functions with it among them, and how it behaves."""
    sources = [cell.source for cell in tagged(number, "exercise")]
    (original,) = [source for source in sources if source.startswith(f"def {use.__name__}")]
    right = functions_of(sources)[use.__name__]
    expected = [np.asarray(use(right, np.random.default_rng(seed)), dtype=float) for seed in range(TRIALS)]
    found = []
    for mutant in mutants(original):
        functions = functions_of([*sources, mutant])
        found.append((mutant, functions, behaviour(use, functions[use.__name__], expected)))
    return found


def passes(check, functions):
    """Whether the point is earned. Working out which slip it was would only take time."""
    with without_side_effects():
        evidence = check.collect(functions)
    return not (check.wrong(evidence) if hasattr(check, "wrong") else check.judge(evidence))


@pytest.mark.parametrize(("number", "name", "use"), USES, ids=[use.__name__ for *_, use in USES])
def test_a_mutant_is_caught_just_when_it_behaves_differently(number, name, use):
    function, exercise = use.__name__, getattr(checks, f"check_{name}")
    relevant = [check for check in exercise.checks if getattr(check, "function", "reinforce") == function]
    kinds, missed, wronged = [], [], []
    for mutant, functions, kind in tried(number, use):
        kinds.append(kind)
        passed = all(passes(check, functions) for check in relevant)
        if passed and kind != "same":
            missed.append(mutant)
        if not passed and kind == "same":
            wronged.append(mutant)
    print(function, Counter(kinds))
    assert kinds.count("differs") > 10
    assert not missed, "\n\n".join(missed)
    assert not wronged, "\n\n".join(wronged)


def test_a_mutant_that_spoils_one_term_of_the_loss_costs_one_point():
    def slopes(answer):
        trials = [ppo_loss(answer, np.random.default_rng(seed))[1:].reshape(3, -1) for seed in range(10)]
        return torch.hstack(trials)

    right = slopes(functions_of(cell.source for cell in tagged("08", "exercise"))["ppo_loss"])
    scores = []
    for _, functions, kind in tried("08", ppo_loss):
        if kind == "differs" and (~slopes(functions["ppo_loss"]).isclose(right)).any(1).sum() <= 1:
            scores.append(checks.check_ppo.mark(functions).score)
    assert len(scores) > 100 and set(scores) == {2}
