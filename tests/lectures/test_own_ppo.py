"""Lecture 08's PPO stands alone, computes what stable-baselines3 does, and learns a student's own task."""

import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Sequence, Tuple
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger

from lectures.kit import planted
from lectures.kit.diagrams import grid
from tests.helpers.notebooks import Session, read, takeaway

pytestmark = pytest.mark.lecture(8)

OURS = {}
exec(takeaway(), OURS)


def test_the_pasted_file_trains_on_any_task_without_the_course(tmp_path):
    use = """
import sys
torch.set_num_threads(1)
for name in "CartPole-v1 Acrobot-v1 FrozenLake-v1 Blackjack-v1 Pendulum-v1 MountainCarContinuous-v0".split():
    result = ppo(make_envs(name, 2), seed=0, updates=2)
    assert np.isfinite([list(row.values())[:3] for row in result.log]).all(), name
    assert np.isfinite(evaluate(result.agent, make_envs(name, 2), seed=1)).all(), name
assert np.mean(ppo(make_envs("CartPole-v1", 32), seed=100, updates=15).returns[-100:]) > 100
assert not {"lectures", "throw_sim", "classroom"} & sys.modules.keys()"""
    (tmp_path / "mine.py").write_text(takeaway() + use, encoding="utf-8")
    subprocess.run([sys.executable, "mine.py"], cwd=tmp_path, check=True)


def test_the_lecture_says_which_cells_are_not_in_the_file():
    cells = [cell for cell in read("08").cells if cell.cell_type == "code"]
    check = next(n for n, cell in enumerate(cells) if "check_ppo" in cell.source)
    pasted = [cell.source for cell in cells[:check] if not cell.source.startswith("# Not part of the file.")]
    assert "\n\n\n".join(pasted) == takeaway() and len(pasted) == check - 3


@pytest.fixture(params=["CartPole-v1", "Pendulum-v1"])
def theirs(request):
    """stable-baselines3 after one rollout, with a record of what the environment really did."""
    steps = []

    class Recorded(gym.Wrapper):
        def step(self, action):
            steps.append(result := self.env.step(action))
            return result

    env = Recorded(gym.make(request.param, max_episode_steps=17))
    model = PPO(
        "MlpPolicy", env, n_steps=200, batch_size=200, n_epochs=1, ent_coef=0.05, seed=0, device="cpu"
    )
    model.set_logger(Logger(None, []))
    model.train, train = lambda: None, model.train
    model.learn(200)
    model.train = train
    return model, [torch.tensor(np.array(column)) for column in list(zip(*steps, strict=True))[:4]]


def test_the_advantages_are_stable_baselines(theirs):
    model, (next_states, rewards, terminated, truncated) = theirs
    assert truncated.any() and (terminated.any() or model.action_space.shape)
    values, next_values = torch.tensor(model.rollout_buffer.values), model.policy.predict_values(next_states)
    ours = OURS["estimate_advantages"](
        rewards[:, None], values, next_values, terminated[:, None], truncated[:, None], 0.99, 0.95
    )
    np.testing.assert_allclose(ours, model.rollout_buffer.advantages, rtol=1e-4, atol=1e-4)


def test_the_loss_is_stable_baselines(theirs):
    model = theirs[0]
    model.rollout_buffer.log_probs += np.linspace(-0.5, 0.5, 200, dtype=np.float32)[
        :, None
    ]  # so that the clip acts
    batch = next(model.rollout_buffer.get())
    actions = batch.actions if model.action_space.shape else batch.actions.long().flatten()
    values, log_probs, entropies = model.policy.evaluate_actions(batch.observations, actions)
    A = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
    ours = OURS["ppo_loss"](log_probs, batch.old_log_prob, A, values, batch.returns, entropies, 0.2, 0.05)
    model.train()
    logged = model.logger.name_to_value
    assert logged["train/clip_fraction"] > 0.3 and ours.item() == pytest.approx(
        logged["train/loss"], rel=1e-5
    )


def test_only_real_steps_are_learned_from():
    torch.manual_seed(0)
    envs, finished = OURS["make_envs"]("CartPole-v1", 3), []
    rollout = next(OURS["rollouts"](envs, OURS["Agent"](envs), 0, 100, finished))
    assert torch.equal(rollout.real, rollout.rewards == 1)
    assert len(finished) == rollout.terminated.sum() > 3
    batch = OURS["make_batch"](OURS["Agent"](envs), rollout, OURS["estimate_advantages"], 0.1, 0.99, 0.95)
    assert torch.equal(batch.states, rollout.states[rollout.real])
    assert not any(buffer.requires_grad for buffer in batch)


def test_the_grid_marks_the_steps_that_the_rollout_flags():
    torch.manual_seed(0)
    envs = gym.make_vec("CartPole-v1", 8, max_episode_steps=15)
    rollout = next(OURS["rollouts"](envs, OURS["Agent"](envs), 0, 100, []))
    assert (rollout.terminated & rollout.truncated).any()
    kinds = grid.kinds_of(rollout.terminated, rollout.truncated)
    assert np.array_equal(kinds == grid.RESET, ~rollout.real)
    assert np.array_equal(kinds == grid.FALL, rollout.terminated)
    assert np.array_equal(kinds == grid.CLOCK, rollout.truncated & ~rollout.terminated)


def test_evaluation_is_one_greedy_episode_of_each_copy():
    agent = OURS["ppo"](OURS["make_envs"]("CartPole-v1"), 0, 2).agent

    def alone(seed):
        env, steps, done = gym.make("CartPole-v1"), 0, False
        state, _ = env.reset(seed=seed)
        while not done:
            action = agent.actor(torch.tensor(state, dtype=float)).argmax().item()
            state, _, terminated, truncated, _ = env.step(action)
            steps, done = steps + 1, terminated or truncated
        return steps

    envs = gym.make_vec("CartPole-v1", 4, vectorization_mode="sync")
    returns = OURS["evaluate"](agent, envs, seed=7).tolist()
    assert returns == [alone(seed) for seed in range(7, 11)] and len(set(returns)) > 1
    with pytest.raises(ValueError, match="time limit"):
        OURS["evaluate"](agent, envs, seed=7, limit=3)


def box(low, high, dtype=np.float32):
    return Box(np.array(low, dtype), np.array(high, dtype), dtype=dtype)


class Coin(gym.Env):
    """Shows a coin, and pays 1 for the action that goes with it. Ignoring the coin earns at most 0.5.

    `sees` and `wants` are each a space, then its value for tails and for heads.
    """

    def __init__(self, sees=None, wants=None, pays=lambda score: score):
        self.observation_space, *self.faces = sees or (box([-1], [1]), [-1], [1])
        self.action_space, *self.answers = wants or (Discrete(2), 0, 1)
        self.pays = pays

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.coin = self.np_random.integers(2)
        return self.faces[self.coin], {}

    def step(self, action):
        assert self.action_space.contains(np.asarray(action)), action
        gap = np.abs(np.subtract(*self.answers))
        miss = np.mean(np.abs(action - np.array(self.answers[self.coin])) / gap)
        return self.faces[self.coin], self.pays(1 - miss), True, False, {}


def coins(mode="NextStep", **task):
    return gym.vector.SyncVectorEnv([lambda: Coin(**task)] * 4, autoreset_mode=mode)


def final_return(envs, updates=20, **settings):
    return np.mean(OURS["ppo"](envs, 0, updates, **settings).returns[-200:])


INF, HUGE = np.inf, np.finfo(np.float32).max
ACTIONS = {
    "from -1": (Discrete(3, start=-1), -1, 1),
    "from 10": (Discrete(2, start=10), 10, 11),
    "18 to 24": (box([18], [24]), [19], [23]),
    "-5000 to -1000": (box([-5000], [-1000]), [-4000], [-2000]),
    "tiny": (box([0], [1e-6]), [2e-7], [8e-7]),
    "18 up": (box([18], [INF]), [18.5], [20.5]),
    "-18 down": (box([-INF], [-18]), [-18.5], [-20.5]),
    "unbounded": (box([-INF], [INF]), [-1], [1]),
    "bounded by float32": (box([-HUGE], [HUGE]), [-1], [1]),
    "one bounded, one not": (box([100, -INF], [200, INF]), [120, 1], [180, -1]),
    "a matrix": (box([[0], [50]], [[1], [90]]), [[0.1], [85]], [[0.9], [55]]),
    "a scalar": (box(18, 24), 19, 23),
    "whole numbers": (box([10], [20], int), [12], [18]),
}
OBSERVATIONS = {
    "0 to 1,000": (box([0], [1000]), [400], [1000]),
    "offset": (box([0], [1000]), [300], [300.5]),
    "tiny": (box([-1], [1]), [1e-8], [2e-8]),
    "finer than float32": (box([-INF], [INF], float), [1e9], [1e9 + 1]),
    "beside a huge constant": (box([-INF] * 2, [INF] * 2), [1e6, 0], [1e6, 0.01]),
    "pixels": (Box(0, 255, (2, 2), np.uint8), *np.uint8([[[0, 9], [9, 9]], [[255, 9], [9, 9]]])),
    "a scalar": (box(0, 1), 0, 1),
    "Discrete from 5": (Discrete(3, start=5), 5, 7),
    "MultiDiscrete": (MultiDiscrete([3, 4]), [2, 0], [2, 3]),
    "MultiBinary": (MultiBinary(2), [0, 1], [1, 1]),
    "Tuple": (Tuple([Discrete(2), box([0], [9])]), (0, [9]), (1, [9])),
    "Dict": (Dict(a=Discrete(2), b=box([0], [900])), {"a": 0, "b": [800]}, {"a": 0, "b": [900]}),
}


@pytest.mark.parametrize("name", ACTIONS)
def test_a_modest_draw_reaches_each_of_these_actions(name):
    space, *answers = ACTIONS[name]
    if isinstance(space, Discrete):
        draws = torch.arange(space.n)
    else:
        draws = torch.linspace(-2, 2, 81).repeat(gym.spaces.flatdim(space), 1).T
    commands = OURS["for_env"](draws, space)
    assert all(space.contains(np.asarray(command)) for command in commands)
    for answer in answers:
        assert np.all(np.abs(commands - answer).min(0) <= 0.05 * np.abs(np.subtract(*answers)))


@pytest.mark.parametrize("name", OBSERVATIONS)
def test_these_observations_reach_the_network_at_a_modest_size_and_well_apart(name):
    envs = OURS["prepared"](coins(sees=OBSERVATIONS[name]))
    agent = OURS["Agent"](envs)
    states = next(OURS["rollouts"](envs, agent, 0, 8, [])).states
    agent.rescale.watch(states)
    inputs = agent.rescale(states).flatten(0, 1)
    assert inputs.abs().max() < 6.01 and (inputs.amax(0) - inputs.amin(0)).max() > 0.99


@pytest.mark.elsewhere
@pytest.mark.parametrize("name", ACTIONS)
def test_it_learns_these_actions(name):
    assert final_return(coins(wants=ACTIONS[name]), updates=50) > 0.65  # it still explores


@pytest.mark.elsewhere
@pytest.mark.parametrize("name", OBSERVATIONS)
def test_it_learns_from_these_observations(name):
    assert final_return(coins(sees=OBSERVATIONS[name])) > 0.95


@pytest.mark.elsewhere
@pytest.mark.parametrize(("unit", "offset"), [(0.011, 0), (290, 0), (1, -200)])
def test_it_learns_from_rewards_at_the_edge_of_what_it_accepts(unit, offset):
    found = final_return(coins(pays=lambda score: unit * score + offset))
    assert (found - offset) / unit > 0.9


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_scale_that_a_refusal_suggests_works(unit):
    envs = coins(pays=lambda score: unit * score)
    with pytest.raises(ValueError, match="try scale=") as refusal:
        final_return(envs)
    scale = float(str(refusal.value).split("=")[1].rstrip("."))
    assert final_return(envs, scale=scale) / unit > 0.95


PAIRS = (MultiDiscrete([2, 2]), [0, 1], [1, 0])
REFUSED = {
    "one environment": (Coin, "SyncVectorEnv"),
    "same step": (lambda: coins("SameStep"), "NEXT_STEP"),
    "no autoreset": (lambda: coins("Disabled"), "NEXT_STEP"),
    "MultiDiscrete actions": (lambda: coins(wants=PAIRS), "TransformAction"),
    "MultiBinary actions": (lambda: coins(wants=(MultiBinary(2), [0, 1], [1, 0])), "TransformAction"),
    "Sequence": (lambda: coins(sees=(Sequence(Discrete(2)), (0,), (0, 1))), "TransformObservation"),
    "NaN observations": (lambda: coins(sees=(box([0], [1]), [0], [np.nan])), "observations hold NaN"),
    "inf observations": (lambda: coins(sees=(box([0], [INF]), [INF], [0])), "observations hold NaN or inf"),
    "NaN rewards": (lambda: coins(pays=lambda _: np.nan), "rewards hold NaN"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_these_are_refused_in_one_line(name):
    make, advice = REFUSED[name]
    with pytest.raises(ValueError, match=advice) as refusal:
        final_return(make())
    assert "\n" not in str(refusal.value)


def test_the_wrapper_for_other_actions_works():
    def numbered():
        return gym.wrappers.TransformAction(Coin(wants=PAIRS), lambda n: divmod(n, 2), Discrete(4))

    assert final_return(gym.vector.SyncVectorEnv([numbered] * 4)) > 0.95


def test_a_nan_loss_is_not_blamed_on_the_environment():
    def loss(*arguments):
        return np.nan * OURS["ppo_loss"](*arguments)

    with pytest.raises(ValueError, match="The loss is NaN"):
        final_return(coins(wants=ACTIONS["18 to 24"]), loss_of=loss)


def test_clip_and_beta_reach_the_loss_and_the_clip_fraction():
    given = set()

    def loss(*arguments):
        given.add(arguments[-2:])
        return OURS["ppo_loss"](*arguments)

    logs = [OURS["ppo"](coins(), 0, 1, loss_of=loss, clip=clip, beta=0.05).log for clip in (1e-6, 100)]
    assert given == {(1e-6, 0.05), (100, 0.05)}
    assert [log[0]["clip fraction"] for log in logs] == [1, 0]


def test_a_saved_agent_keeps_its_rescaling():
    envs = coins(sees=OBSERVATIONS["offset"])
    agent, loaded = OURS["ppo"](envs, 0, 1).agent, OURS["Agent"](envs)
    loaded.load_state_dict(agent.state_dict())
    states = torch.tensor([[300], [300.5]])
    assert torch.equal(loaded.critic(states), agent.critic(states))


@pytest.fixture
def lecture():
    """The lecture without its experiments."""
    session = Session("08")
    session.run([cell for cell in session.cells if cell not in session.tagged("demo")])
    return session


@pytest.mark.elsewhere
def test_the_change_me_cell_trains_another_task(lecture):
    lecture.run(lecture.edit('TASK = "Pendulum-v1"', 'TASK = "Acrobot-v1"'))
    assert np.mean(lecture.names["returns"][-20:]) > -300  # acting at random gives about -500


@pytest.mark.elsewhere
def test_eight_other_seeds_learn_cartpole(lecture):
    finals = [np.mean(lecture.names["run"]("CartPole-v1", seed).returns[-100:]) for seed in range(1, 9)]
    assert min(finals) > 475


@pytest.mark.elsewhere
def test_mountain_car_is_learned_only_with_the_hint(lecture):
    run, seed = lecture.names["run"], 1
    assert set(run("MountainCar-v0", seed).returns) == {-200}
    agent = run("MountainCar-v0", seed, wrapper=lecture.names["SpeedBonus"]).agent
    assert np.mean(OURS["evaluate"](agent, OURS["make_envs"]("MountainCar-v0"), seed=123) > -200) > 0.9


@pytest.mark.elsewhere
def test_the_suspects_look_the_same_on_another_seed(lecture):
    early, late = {}, {}
    for name, suspect in planted.suspects(OURS["estimate_advantages"], OURS["ppo_loss"]).items():
        result = lecture.names["run"]("CartPole-v1", 1, updates=15, **suspect._asdict())
        early[name] = np.mean([update["approximate KL"] for update in result.log[:5]])
        late[name] = {key: np.median([update[key] for update in result.log[-5:]]) for key in result.log[0]}
        late[name]["return"] = np.mean(result.returns[-100:])
    assert early["A"] < early["yours"] / 5
    assert late["B"] == pytest.approx(late["yours"], rel=0.2, abs=0.05)
    assert late["C"]["entropy"] < late["yours"]["entropy"] / 3 and late["C"]["return"] < 15
    assert late["D"]["explained variance"] < 0.2 and late["D"]["return"] > 100
    assert late["yours"]["explained variance"] > 0.7


def test_right_guesses_are_confirmed_whatever_their_spaces(capsys):
    for shape in ["(N, 1)", "(N,1)", " (n, 1) "]:
        planted.reveal(A="recomputed", B="Truncation", C="sign", D=shape)
        assert capsys.readouterr().out.count("yes") == 4


@pytest.mark.parametrize("junk", ["n", "sig", "sign truncation", "detach", 1, None])
def test_a_guess_must_be_one_of_the_names(junk, capsys):
    planted.reveal(A=junk, B=junk, C=junk, D=junk)
    assert capsys.readouterr().out.count("is not one of the names") == 4


def test_printing_the_puzzles_constants_pairs_no_letter_with_a_name():
    printed = [repr(value) for name, value in vars(planted).items() if name.isupper() and name != "NAMES"]
    assert printed and not [name for name in planted.NAMES if name in "".join(printed)]
    assert [
        name for name, letter in zip(planted.NAMES, "ABCD", strict=True) if planted.has_bug(letter, name)
    ] == []


def test_a_wrong_or_missing_guess_gives_nothing_away(capsys):
    planted.reveal(A="sign")
    said = capsys.readouterr().out
    assert "another try" in said and said.count("no guess yet") == 3
    assert [name for name in planted.NAMES if name in said] == ["sign"]


def test_only_the_lectures_own_runs_are_rounded(lecture):
    agent = lecture.names["run"]("CartPole-v1", 0, updates=1).agent
    assert not any((weights * 2**20).frac().any() for weights in agent.parameters())
    weight = torch.zeros(1, requires_grad=True)
    weight.sum().backward()
    torch.optim.SGD([weight], lr=1e-7).step()
    assert weight.dtype == torch.float32 and weight.item() == pytest.approx(-1e-7)
