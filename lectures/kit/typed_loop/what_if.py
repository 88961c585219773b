"""Answer a what-if on the fast loop if that is the same computation, and otherwise on the typed one.

"The same" takes two kinds of evidence. Now, with today's network, environment and settings, the
first few updates of both loops agree. And earlier, with the same code in both loops, the fast one
repeated a whole main run, which would show up an edit that acts only late in training.
"""

import copy
import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from ..errors import BadSetting, check_rate
from ..many_seeds.environments import task_of
from ..many_seeds.networks import ACTIVATIONS, checked_seeds
from ..many_seeds.policies import Policies
from .run import Run, guarded
from .setup import Setup, ingredients

FastLoop = Callable[[Policies, float, int], np.ndarray]  # returns (runs, episodes)
PROBE_EPISODES = 3
replayed: dict[frozenset, bool] = {}  # for the code of a pair of loops, whether they have played alike


class NotTheSame(Exception):
    """Its text says why the fast loop cannot stand in for the typed one."""


def policies_like(run: Run, seeds: list[int]) -> Policies:
    network = run.new_policy()
    parts: list[Any] = list(network) if type(network) is nn.Sequential else []
    linears, kinds = parts[::2], {type(part) for part in parts[1::2]}
    plain = len(parts) % 2 and all(type(part) is nn.Linear and part.bias is not None for part in linears)
    for name, kind in ACTIVATIONS.items():
        if plain and kinds == {kind}:
            try:
                return Policies(seeds, [part.out_features for part in linears[:-1]], name, run.setup.env)
            except BadSetting as error:
                raise NotTheSame(str(error).rstrip(".")) from None
    raise NotTheSame("The fast loop knows only Linear layers with ReLU, or Tanh, between them")


def flat(network: nn.Module) -> torch.Tensor:
    return nn.utils.parameters_to_vector(network.parameters()).detach()


def compare_first_updates(setup: Setup, fast_loop: FastLoop, lr: float, seed: int) -> None:
    short = copy.copy(setup)
    short.n_episodes, lr = PROBE_EPISODES, min(lr, 1.0)
    typed = Run(short, lr, seed)
    policies, start = policies_like(typed, [seed]), flat(typed.new_policy())
    fast_start = flat(policies)
    if start.shape != fast_start.shape or not torch.allclose(start.double(), fast_start, atol=1e-6):
        raise NotTheSame("The fast loop cannot draw this network's first weights")
    typed.train_with(lambda returns: stop_if_endless(len(returns)))
    fast_loop(policies, lr, PROBE_EPISODES)
    typed_move, fast_move = flat(typed.policy) - start, flat(policies) - fast_start
    if torch.cosine_similarity(typed_move, fast_move, dim=0) < -0.5:
        raise NotTheSame("The typed loop steps the opposite way to the fast one (check the sign of its loss)")
    if (typed_move - fast_move).abs().max() > 1e-3 * lr + 1e-12:
        raise NotTheSame(
            "The two loops make different updates (if you meant no change, check what was typed)"
        )


def stop_if_endless(episodes: int) -> None:
    if episodes > 10 * PROBE_EPISODES:
        raise NotTheSame("The typed loop plays more episodes than `n_episodes`")


def code_of(setup: Setup, fast_loop: FastLoop) -> frozenset:
    """Settings that both loops read, such as γ, are left out: a change reaches both."""
    return frozenset(ingredients(setup.loop).items() ^ ingredients(fast_loop).items())


def count_repeats(main: Run, fast_loop: FastLoop) -> int:
    returns = main.returns
    compare_first_updates(main.setup, fast_loop, main.lr, main.seed)
    again = fast_loop(policies_like(main, [main.seed]), main.lr, len(returns))[0]
    repeats = int(np.isclose(again, returns, rtol=1e-9).sum())
    replayed[code_of(main.setup, fast_loop)] = repeats == len(returns)
    return repeats


def replay(setup: Setup, fast_loop: FastLoop, main: Run) -> str:
    """How much of the main run the fast loop repeats."""
    if changes := setup.changes_since(main.setup):
        return f"Changed since the main run: {', '.join(changes)}. Rerun training to compare the two loops."
    try:
        with guarded():
            repeats = count_repeats(main, fast_loop)
        return f"{repeats} of {len(main.returns)} returns are the same as in the main run"
    except NotTheSame as reason:
        return f"{reason}, so what-ifs will run on the typed loop."


def check_same(setup: Setup, fast_loop: FastLoop, main: Run, lr: float, seed: int) -> None:
    compare_first_updates(setup, fast_loop, lr, seed)
    code = code_of(setup, fast_loop)
    if code not in replayed and not setup.changes_since(main.setup):
        count_repeats(main, fast_loop)
    if code not in replayed:
        raise NotTheSame("The fast loop has not been checked against a main run of this code")
    if not replayed[code]:
        raise NotTheSame("The fast loop parts from the main run before its end")


def what_if(
    setup: Setup, fast_loop: FastLoop, main: Run, lr: float, seeds: Iterable[int], if_slow: int
) -> list[Run]:
    """A run for each seed, or for the first `if_slow` of them when Python has to take the steps."""
    check_rate(lr)
    main.result  # noqa: B018  (an unfinished main run is refused before any time is spent)
    runs = [Run(setup, lr, seed) for seed in checked_seeds(seeds)]
    few = f", for the first {if_slow} of {len(runs)} seeds" if len(runs) > if_slow else ""
    if changes := setup.changes_since(main.setup):
        print(f"Changed since the main run, which is shown as it was: {', '.join(changes)}.")
    with guarded():
        try:
            check_same(setup, fast_loop, main, lr, runs[0].seed)
        except NotTheSame as reason:
            print(f"{reason}, so this runs on the typed loop{few}.")
            return on_typed_loop(runs[:if_slow])
        if few and not task_of(setup.env):
            print(f"This environment is not compiled, so gymnasium takes the steps{few}.")
            runs = runs[:if_slow]
        return on_fast_loop(runs, fast_loop)


def on_fast_loop(runs: list[Run], fast_loop: FastLoop) -> list[Run]:
    policies = policies_like(runs[0], [run.seed for run in runs])
    returns = fast_loop(policies, runs[0].lr, runs[0].setup.n_episodes)

    def policy_of(row: int) -> nn.Module:
        return policies.network(row).double()

    for row, run in enumerate(runs):
        run.finish(returns[row], functools.partial(policy_of, row))
    return runs


def on_typed_loop(runs: list[Run]) -> list[Run]:
    with tqdm(total=len(runs) * runs[0].setup.n_episodes, unit=" episodes", delay=1, leave=False) as bar:
        for run in runs:
            run.train_with(lambda returns: bar.update(bool(returns)))
    return runs
