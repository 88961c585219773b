"""`Policies` and `Critics`, held to gymnasium and to torch's autograd."""

import copy
import io
import multiprocessing
import subprocess
import sys
import time
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from torch import nn
from torch.distributions import Categorical, Normal

from lectures.kit import Adam, Critics, Policies, portable
from lectures.kit.many_seeds import cores, players

seeds = st.integers(0, 2**32 - 1)
shapes = st.lists(st.integers(1, 70), min_size=1, max_size=3).map(tuple)
activations = st.sampled_from(["relu", "tanh"])
FIELDS = ["states", "next_states", "actions", "rewards", "mask", "terminated", "lengths"]


class Wandering(gym.Env):
    """Two continuous actions, 40 inputs, and episodes of many lengths."""

    observation_space, action_space = gym.spaces.Box(-9, 9, (5, 8)), gym.spaces.Box(-1, 1, (2,))

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return self.np_random.normal(size=(5, 8)).astype(np.float32), {}

    def step(self, action):
        assert self.action_space.contains(action)
        return self.reset()[0], float(action.sum()), self.np_random.random() < 0.04, False, {}


def short(name, steps=45):
    return gym.make(name, max_episode_steps=steps)


ENVS = [
    short("CartPole-v1"),
    short("Pendulum-v1"),
    short("Acrobot-v1", 9),
    short("FrozenLake-v1"),
    Wandering(),
]


def flat(tensors):
    return torch.cat([tensor.flatten() for tensor in tensors])


def same(first, second):
    return all(torch.equal(getattr(first, name), getattr(second, name)) for name in FIELDS)


def balancing(runs, gain=30.0, env="CartPole-v1"):
    """Policies close to the hand-coded rule, whose episodes are long and end in every way."""
    policies = Policies(range(runs), env=env)
    with torch.no_grad():
        policies.weights[:, :8] = torch.tensor([0, 0, 1, 1, 0, 0, -1, -1])
        policies.weights[:, 128:130] = 0
        policies.weights[:, 192:194] = torch.tensor([gain, -gain])
    return policies


def test_whole_episodes_equal_the_stepped_environment_bit_for_bit():
    env, endings = portable(gym.make("CartPole-v1")), set()
    for policies in [Policies(range(4)), balancing(8), balancing(8, gain=5.0)]:
        for seed in range(4):
            episodes = policies.play(seed=seed)
            for run, length in enumerate(episodes.lengths.tolist()):
                steps = [env.reset(seed=seed)] + [
                    env.step(a) for a in episodes.actions[run, :length].tolist()
                ]
                path, (_, rewards, terminated, truncated, _) = (
                    np.array([s[0] for s in steps]),
                    zip(*steps[1:], strict=True),
                )
                assert episodes.states[run, :length].numpy().tobytes() == path[:-1].tobytes()
                assert episodes.next_states[run, :length].numpy().tobytes() == path[1:].tobytes()
                assert episodes.rewards[run, :length].tolist() == list(rewards)
                assert episodes.terminated[run, :length].tolist() == list(terminated)
                assert np.flatnonzero(np.logical_or(terminated, truncated)).tolist() == [length - 1]
                endings.add("cap" if truncated[-1] else "track" if abs(path[-1, 0]) > 2.4 else "fall")
                assert episodes.mask[run].sum() == length
                assert not any(getattr(episodes, name)[run, length:].any() for name in FIELDS[:-1])
    assert endings == {"cap", "track", "fall"}


@pytest.mark.parametrize(
    ("name", "constant"), [("CartPole-v1", "length"), ("Pendulum-v1", "l"), ("Acrobot-v1", "LINK_MOI")]
)
@pytest.mark.parametrize("options", [{}, {"episodes": 3, "own_starts": True}])
def test_gymnasium_stepping_gives_the_compiled_episodes(name, constant, options):
    env = short(name, 30)
    usual = Policies(range(67), env=env).play(7, **options)
    setattr(env.unwrapped, constant, 1.5)
    compiled, stepped = (Policies(range(67), env=e) for e in [env, gym.Wrapper(portable(env))])
    assert type(compiled._player) is not type(stepped._player)
    episodes = compiled.play(7, **options)
    assert same(episodes, stepped.play(7, **options)) and episodes.steps == 30
    assert not torch.equal(episodes.next_states, usual.next_states)


def test_a_wrapper_is_honoured_and_long_episodes_get_room():
    doubled = Policies([0], env=gym.wrappers.TransformReward(gym.make("CartPole-v1"), lambda r: 2 * r)).play(
        0
    )
    assert doubled.returns() == 2 * doubled.lengths
    long = Policies([0], env=gym.Wrapper(short("Pendulum-v1", 2100))).play(0)
    assert (
        long.steps == 2100
        and long.rewards.all()
        and torch.equal(long.states[0, 1:], long.next_states[0, :-1])
    )


@given(seeds, shapes, activations, st.sampled_from([ENVS[0], ENVS[2], ENVS[3]]))
def test_weights_and_actions_are_those_of_the_step_by_step_loop(seed, hidden, activation, env):
    policies, env = Policies([seed], hidden, activation, env), portable(copy.deepcopy(env))
    played, network = policies.play(seed=1, episodes=3), policies.network(0)
    torch.manual_seed(seed)
    for layer in network[::2]:
        layer.reset_parameters()
    torch.testing.assert_close(policies.weights[0].float(), flat(network.parameters()), rtol=0, atol=2e-7)
    for episode in range(3):
        (state, _), actions, done = env.reset(seed=3 + episode), [], False
        while not done:
            actions.append(Categorical(logits=network.double()(torch.tensor(state).double())).sample().item())
            state, _, *flags, _ = env.step(actions[-1])
            done = any(flags)
        assert actions == played.actions[0, episode, : played.lengths[0, episode]].tolist()


def test_gaussian_actions_are_independent_normal_draws():
    policies = Policies([3], env="Pendulum-v1")
    assert policies.log_sigma.exp().item() == pytest.approx(2, abs=1e-5)
    policies.log_sigma.detach().fill_(-0.7)
    episodes = policies.play(seed=0, episodes=100)
    z = ((episodes.actions - policies.network(0)(episodes.states)) / np.exp(-0.7)).detach().flatten()
    assert stats.kstest(z, "norm").pvalue > 0.01
    assert all(abs(np.corrcoef(z[lag:], z[:-lag])[0, 1]) < 0.03 for lag in [1, 128, 256])


def assert_equals_autograd(networks, result, episodes, plain):
    """`plain(outputs_of, log_sigma, run)` gives the same numbers from torch's own modules."""
    upstream = torch.randn(result.shape, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    (grads,) = torch.autograd.grad((result * upstream).sum(), networks.weights)
    for run, row in enumerate(networks.weights.detach()):
        network = networks.network(run).double()
        nn.utils.vector_to_parameters(row, network.parameters())
        log_sigma = row[len(flat(network.parameters())) :].clone().requires_grad_()
        expected = plain(network, log_sigma, run) * episodes.mask[run]
        torch.testing.assert_close(result[run], expected, rtol=1e-9, atol=1e-9)
        leaves = [*network.parameters(), log_sigma]
        wanted = flat(torch.autograd.grad((expected * upstream[run]).sum(), leaves, materialize_grads=True))
        torch.testing.assert_close(grads[run], wanted, rtol=1e-8, atol=1e-10 * max(1, wanted.abs().max()))


@given(st.lists(seeds, min_size=1, max_size=3), shapes, activations, st.sampled_from([0.1, 1, 5, 30]))
@pytest.mark.parametrize("env", ENVS)
def test_log_prob_entropy_and_values_equal_autograd(env, run_seeds, hidden, activation, scale):
    policies, critics = (kind(run_seeds, hidden, activation, env) for kind in [Policies, Critics])
    episodes = policies.play(seed=0, episodes=2)
    policies.weights.data *= scale  # so that some of those actions become unlikely
    policies.log_sigma.detach().copy_(torch.tensor([0.3, -0.4])[: policies.log_sigma.shape[1]])

    def pi(network, log_sigma, run):
        outputs = network(episodes.states[run].double())
        if len(log_sigma):
            return torch.distributions.Independent(Normal(outputs, log_sigma.exp()), 1)
        return Categorical(logits=outputs)

    for networks, result, plain in [
        (
            policies,
            policies.log_prob(episodes),
            lambda *given: pi(*given).log_prob(episodes.actions[given[2]]),
        ),
        (policies, policies.entropy(episodes), lambda *given: pi(*given).entropy()),
        (critics, critics.values(episodes), lambda net, _, run: net(episodes.states[run].double())[..., 0]),
        (
            critics,
            critics.next_values(episodes),
            lambda net, _, run: net(episodes.next_states[run].double())[..., 0],
        ),
    ]:
        assert_equals_autograd(networks, result, episodes, plain)


@pytest.mark.parametrize("env", ENVS)
def test_minibatches_deal_out_each_run_s_own_steps(env):
    policies = Policies([4, 5, 6], env=env)
    episodes = policies.play(seed=0, episodes=4, own_starts=True)
    numbered, log_probs = (
        torch.arange(episodes.mask.numel()).view(episodes.mask.shape),
        policies.log_prob(episodes),
    )
    batches = list(episodes.minibatches(3))
    for run in range(3):
        dealt = flat(batch.take(numbered)[run, batch.mask[run]] for batch in batches)
        assert dealt.sort().values.tolist() == numbered[run, episodes.mask[run]].tolist()
    assert all(torch.equal(policies.log_prob(batch), batch.take(log_probs)) for batch in batches)
    assert not torch.equal(next(episodes.minibatches(3)).take(numbered), batches[0].take(numbered))


@pytest.mark.parametrize("env", ENVS)
def test_a_run_is_unchanged_by_its_neighbours(env):
    def trained(run_seeds):
        policies = Policies(run_seeds, (8, 40), "tanh", env)
        optimizer = Adam(policies.parameters(), 0.01)
        for k in range(3):
            for batch in policies.play(k, episodes=2, own_starts=True).minibatches(2):
                optimizer.zero_grad()
                (policies.log_prob(batch) + policies.entropy(batch)).sum().backward()
                optimizer.step()
        return policies.weights

    assert torch.equal(trained([33])[0], trained(range(40))[33])


def test_own_starts_are_gymnasium_s_for_the_documented_seeds():
    env, starts = (
        portable(gym.make("Pendulum-v1")),
        Policies([0, 9], env="Pendulum-v1").play(5, 2, True).states,
    )
    assert starts[1, 1, 0].tolist() == env.reset(seed=10 * 2**64 + 11)[0].tolist()
    assert len(starts[:, :, 0, 2].unique()) == 4


@given(st.floats(0, 1))
def test_returns_are_the_direct_sums(gamma):
    episodes = Policies([1, 2], env=Wandering()).play(0, episodes=2)
    direct = episodes.rewards @ gamma ** torch.arange(episodes.steps, dtype=torch.float64)
    torch.testing.assert_close(episodes.returns(gamma), direct)


def test_the_compiled_adam_is_torch_s():
    ours, theirs = Policies([1, 2]), Policies([1, 2])
    optimizers = Adam(ours.parameters(), 0.02), torch.optim.Adam(theirs.parameters(), 0.02)
    for grad in torch.randn(50, 2, 226, generator=torch.Generator().manual_seed(0)).double() ** 5:
        ours.weights.grad = theirs.weights.grad = grad
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours.weights, theirs.weights, rtol=0, atol=1e-13)


@pytest.mark.parametrize("env", ENVS)
def test_a_saved_or_copied_policy_plays_the_same_episodes(env):
    policies, restored, file = Policies([1, 2], env=env), Policies([8, 9], env=env), io.BytesIO()
    policies.play(seed=0)
    torch.save(policies.state_dict(), file)
    restored.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    twin, episodes = copy.deepcopy(policies), policies.play(seed=1)
    assert same(episodes, restored.play(seed=1)) and same(episodes, twin.play(seed=1))


def test_first_use_under_inference_mode():
    program = """import torch
from lectures import kit
with torch.inference_mode():
    policies = kit.Policies([1])
    policies.log_prob(policies.play(seed=0))
policies.log_prob(policies.play(seed=1)).sum().backward()
torch.optim.Adam(policies.parameters()).step()"""
    subprocess.run([sys.executable, "-c", program], check=True)


def one_update(runs=48):
    policies = balancing(runs)
    policies.play(seed=0)
    log_probs = policies.log_prob(policies.play(seed=1))
    log_probs.sum().backward()
    return log_probs.tolist(), policies.weights.grad.tolist()


@pytest.mark.parametrize("count", [2, 3, 16])
def test_the_number_of_threads_changes_nothing(monkeypatch, count):
    monkeypatch.setattr(cores, "CORES", 1)
    alone = one_update()
    monkeypatch.setattr(cores, "CORES", count)
    monkeypatch.setattr(cores, "SMALLEST_SHARE", 1)
    assert one_update() == alone


def test_no_helper_is_still_writing_after_an_interrupt(monkeypatch):
    def kernel(first, last, weights):
        if first == 0:
            raise KeyboardInterrupt
        time.sleep(0.1)
        weights[first:last] = 1

    monkeypatch.setattr(cores, "CORES", 2)
    with pytest.raises(KeyboardInterrupt):
        cores.spread(kernel, 10**9, weights := np.zeros((2, 1)))
    assert weights.tolist() == [[0], [1]]


@pytest.mark.skipif(sys.platform != "linux", reason="fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_train():
    expected = one_update()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(one_update).get(timeout=60) == expected


def test_the_global_generator_is_left_alone():
    before = torch.get_rng_state()
    policies = Policies([1, 2])
    policies.play(seed=0), policies.network(1), Critics([1])
    assert torch.equal(torch.get_rng_state(), before)


def test_only_so_many_first_states_are_remembered():
    assert players.start_of.cache_info().maxsize < 20_000


@pytest.mark.elsewhere
def test_memory_does_not_grow_with_episodes():
    policies = Policies(range(4))

    def memory_after(resets):
        for seed in resets:
            policies.log_prob(policies.play(seed=seed, episodes=32)).sum().backward()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        settled, later = memory_after(range(10_000, 11_100)), memory_after(range(11_100, 11_400))
    finally:
        tracemalloc.stop()
    assert later - settled < 250_000  # keeping even one start state per episode would take four times this


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Policies(5), "list or range"),
        (lambda: Policies([]), "from 1 to"),
        (lambda: Policies(range(10**15)), "from 1 to"),
        (lambda: Policies([1.5]), "whole number"),
        (lambda: Policies("5"), "whole number"),
        (lambda: Policies([-1]), "whole number"),
        (lambda: Policies([2**32]), "whole number"),
        (lambda: Policies([1], hidden=0), "hidden"),
        (lambda: Policies([1], hidden=10**9), "hidden"),
        (lambda: Policies([1], hidden=()), "hidden"),
        (lambda: Policies([1], hidden=(32, 2.5)), "hidden"),
        (lambda: Policies([1], activation="gelu"), '"relu" or "tanh"'),
        (lambda: Policies([1], env="CartPol-v1"), "Did you mean"),
        (lambda: Policies([1], env=gym.make_vec("CartPole-v1")), "one gymnasium environment"),
        (lambda: Policies(range(10_000), hidden=(1024,) * 9), "GB of memory"),
        (lambda: Policies(range(100)).play(0, episodes=10**6), "GB of memory"),
        (lambda: Policies([1]).play(0, episodes=0), "episodes must"),
        (lambda: Policies([1]).play(0).minibatches(10**4), "minibatches"),
        (lambda: next(Policies([1]).play(0).minibatches(2)).take(torch.zeros(3)), "shape"),
        (lambda: Critics([1]).values(Policies([1], env="Pendulum-v1").play(0)), "same env"),
        (lambda: Policies([1]).play(seed=None), "seed must"),
        (lambda: Policies([1]).play(seed=-1), "seed must"),
        (lambda: Policies([1]).float().play(seed=0), "float64"),
        (lambda: Policies([1]).log_prob(torch.zeros(3)), "episodes"),
        (lambda: Policies([1]).log_prob(Policies([1, 2]).play(seed=0)), "for 2 runs"),
        (lambda: Critics([1, 2]).values(Policies([1]).play(seed=0)), "for 1 runs"),
    ],
)
def test_bad_arguments_get_clear_errors(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_seeds_may_be_arrays_or_tensors():
    assert Policies(np.arange(3)).seeds == Policies(torch.arange(3)).seeds == [0, 1, 2]


@pytest.mark.parametrize("column", [0, 130, 170, 225])
def test_a_nan_weight_is_reported_with_its_seed(column):
    policies = Policies([7, 8])
    policies.weights.data[1, column] = torch.nan
    with pytest.raises(FloatingPointError, match="diverged: seed 8"):
        policies.play(seed=0)


def test_backward_after_a_step_is_refused():
    policies = Policies([1])
    loss = policies.log_prob(policies.play(seed=0)).sum()
    policies.round_weights()
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        loss.backward()


def test_the_plot_style_loads_without_torch():
    program = "import sys; from lectures import kit; kit.use_style(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
