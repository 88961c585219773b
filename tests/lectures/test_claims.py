"""The lectures' conclusions on a second range of seeds."""

import functools

import numpy as np
import pytest

from lectures import kit
from lectures.kit import Critics, Policies
from tests.helpers.claims import beats
from tests.helpers.notebooks import Session, definitions

pytestmark = pytest.mark.elsewhere
BASELINES, ACTOR_CRITIC, PPO, SWING_UP = map(definitions, ["03", "05", "06", "07"])


def fresh(count):
    return range(200, 200 + count)


def best_of(train, rates):
    return max((train(lr=lr) for lr in rates), key=np.median)


def baseline(lr=1e-2, seeds=32, **settings):
    return BASELINES["with_baseline"](Policies(fresh(seeds)), lr, **settings).mean(1)


def to_go(lr, **settings):
    return BASELINES["with_rewards_to_go"](Policies(fresh(32)), lr, **settings).mean(1)


@functools.cache
def actor_critic(seeds=32, **settings):
    return ACTOR_CRITIC["actor_critic"](Policies(fresh(seeds)), Critics(fresh(seeds)), **settings).mean(1)


@functools.cache
def ppo(seeds=32, **settings):
    return PPO["ppo"](Policies(fresh(seeds)), Critics(fresh(seeds)), **settings).mean(1)


@functools.cache
def swing_up(seeds=16, **settings):
    SWING_UP["SEEDS"] = fresh(seeds)
    return SWING_UP["train"](**settings).mean(1)


def test_02_with_less_noise_the_high_rate_works():
    def ends(lr, edits=()):
        session = Session("02", edits)
        session.run(session.cells[: session.cells.index(*session.tagged("training"))])
        parts = [session.names[name] for name in ["make_policy", "env", "play", "reinforce"]]
        return [run.last for run in kit.what_if(*parts, lr, 1200, fresh(32))]

    quieter = {
        "    for k in range(n_episodes):": "    previous = 0\n    for k in range(n_episodes):",
        "loss = -G * log_probs.sum()": "loss = -(G - previous) * log_probs.sum(); previous = G",
    }
    usual = ends(3e-3)
    assert beats(usual, ends(3e-2)) and beats(usual, ends(3e-4)) and beats(ends(3e-2, quieter), usual)


def test_03_both_repairs_beat_plain_reinforce_at_its_best():
    plain = best_of(functools.partial(baseline, pace=0), [1e-3, 3e-3, 1e-2, 3e-2])
    assert (
        beats(baseline(), plain)
        and beats(to_go(1e-2), plain)
        and beats(baseline(3e-2), baseline(3e-2, pace=0))
    )


def test_03_a_slow_baseline_suffers_more_from_lagging_than_from_its_start():
    session = Session("03", {"b, returns = 0, []": "b, returns = 20, []"})
    session.run(
        [cell for cell in session.cells if cell.source.startswith(("import", "def descend", "def with_"))]
    )
    right_start = session.names["with_baseline"](Policies(fresh(64)), 1e-2, pace=0.005).mean(1)
    slow, keeping_up = (baseline(seeds=64, pace=pace) for pace in [0.005, 1])
    assert beats(right_start, slow) and beats(keeping_up - right_start, right_start - slow)


def frozen_after(n_episodes, seeds):
    BASELINES["with_baseline"](policies := Policies(fresh(seeds)), 1e-2, n_episodes=n_episodes)
    for run in range(seeds):
        frozen = kit.Frozen(policies, run, copies=500)
        yield frozen, kit.discounted_sums(frozen.episodes.rewards, 0.99)


def test_03_both_repairs_cut_the_variance_of_every_policy():
    for frozen, G_t in frozen_after(30, 32):
        G = G_t[:, :1]
        plain, *repaired = (frozen.estimates(weights).var(0).sum() for weights in [G, G_t, G - G.mean()])
        assert max(repaired) < 0.6 * plain


def test_05_the_critic_leads_every_rival_but_the_quick_blind_one():
    ACTOR_CRITIC["SEEDS"] = fresh(64)

    def best(method, *first, **settings):
        return best_of(lambda lr: ACTOR_CRITIC[method](*first, lr, **settings).mean(1), [1e-2, 3e-2])

    critic, quick = actor_critic(64), best("blind", critic_lr=1)
    rivals = [best("without_critic", ACTOR_CRITIC[weigh]) for weigh in ["reward_to_go", "less_its_mean"]]
    assert all(beats(critic, rival) for rival in [*rivals, best("blind", critic_lr=0.1)])
    assert not beats(critic, quick)


def test_05_the_blind_critic_learns_one_number():
    blind = Critics(fresh(2))
    blind.weights.data.zero_()
    ACTOR_CRITIC["actor_critic"](Policies(fresh(2)), blind, lam=1, n_episodes=9)
    assert blind.weights[0].count_nonzero() == 1


def test_05_more_training_does_not_rescue_a_low_lambda():
    low = actor_critic(64, lam=0.5)
    assert beats(actor_critic(64), low) and not beats(actor_critic(64, lam=0.5, critic_steps=20), low)
    assert beats(actor_critic(64), actor_critic(64, lam=0.5, critic_steps=20, critic_lr=0.01))


def test_06_reuse_and_the_clip_each_win_at_the_best_rates():
    one_epoch = best_of(functools.partial(ppo, 64, epochs=1), [1e-2, 3e-2, 1e-1])
    unclipped = best_of(functools.partial(ppo, 128, clip=np.inf), [5e-3, 1e-2])  # the lecture's best two
    assert beats(ppo(128)[:64], one_epoch) and beats(ppo(128), unclipped)
    assert beats(ppo(lr=3e-2), ppo(lr=3e-2, clip=np.inf))


def test_06_counted_in_steps_ppo_leads_by_less():
    def until_200(**settings):
        """The episodes and the steps that each run takes to reach a mean of 200."""
        returns = PPO["ppo"](Policies(fresh(64)), Critics(fresh(64)), **settings)
        waiting = (kit.moving_average(returns, 10) >= 200).cumsum(1) == 0
        return waiting.sum(1), (returns * waiting).sum(1)

    (episodes, steps), (slow_episodes, slow_steps) = until_200(), until_200(lr=3e-2, epochs=1, n_episodes=150)
    assert beats(slow_steps, steps) and np.median(slow_steps / steps) < np.median(slow_episodes / episodes)


@pytest.mark.parametrize("rival", ["one_number", "by_time"])
def test_07_no_rate_closes_the_gap_to_the_critic(rival):
    best = best_of(functools.partial(swing_up, 8, judge=SWING_UP[rival]), [1e-2, 2e-2, 4e-2])
    assert beats(swing_up()[:8] - 200, best) and beats(swing_up(32, lam=1)[:8], best)


def test_07_the_best_lambda_lies_inside_the_dial():
    assert beats(swing_up(32), swing_up(32, lam=1)) and beats(swing_up(), swing_up(lam=0.5))


def test_07_both_of_the_critic_s_jobs_pay():
    by_state = swing_up(judge=SWING_UP["by_state"])
    assert beats(swing_up(), by_state) and beats(by_state, swing_up(judge=SWING_UP["one_number"]))
