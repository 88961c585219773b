"""One training run, which keeps its own settings and results so that no figure can mix two runs."""

import contextlib
import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical, Distribution

from .. import curves, scores
from ..errors import BadSetting, Diverged, Interrupted, check_rate, check_whole
from ..many_seeds.environments import step_limit
from ..many_seeds.networks import MAX_SEED
from ..style import RETURN
from .setup import Setup

REPORT_EVERY = 200


class Watched(gym.Wrapper):
    """Adds up each episode's rewards itself, whatever the loop calls its variables."""

    def __init__(self, env: gym.Env, before_episode: Callable[[list[float]], None]) -> None:
        super().__init__(copy.deepcopy(env))
        self.before_episode = before_episode
        self.returns: list[float] = []
        self.capped = 0

    def reset(self, **options: Any) -> tuple[Any, dict]:
        self.before_episode(self.returns)
        self.returns.append(0.0)
        return self.env.reset(**options)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict]:
        _, reward, _, truncated, _ = result = self.env.step(action)
        self.returns[-1] += float(reward)
        self.capped += truncated
        return result


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """An interrupt gives one line, and leaves gradients on. Distributions skip their slow self-checks."""
    validating = Distribution._validate_args
    try:
        Distribution.set_default_validate_args(False)
        with torch.enable_grad():
            yield
    except KeyboardInterrupt:
        raise Interrupted("Interrupted. Run the cell again to start afresh.") from None
    finally:
        Distribution.set_default_validate_args(validating)


def check_finite(policy: nn.Module) -> None:
    if not all(weights.detach().abs().max() < 1e50 for weights in policy.parameters()):
        raise Diverged()


class Run:
    def __init__(self, setup: Setup, lr: float, seed: int) -> None:
        check_rate(lr)
        self.setup, self.lr, self.seed = setup, lr, check_whole(seed, "The seed", 0, MAX_SEED)
        self._result: tuple[np.ndarray, Callable[[], nn.Module]] | None = None
        self._generator: torch.Tensor | None = None
        self.capped: int | None = None

    def new_policy(self) -> nn.Module:
        torch.manual_seed(self.seed)  # fixes the first weights, and every action sampled afterwards
        return self.setup.make_policy()

    def train(self) -> None:
        """Run the typed loop, under a learning curve that draws itself."""
        with guarded():
            top = step_limit(self.setup.env) if self.unit == RETURN else None
            curve = curves.LiveCurve(self.setup.n_episodes, self.yardsticks.hand_coded, self.unit, top or 0)

        def show(returns: list[float]) -> None:
            curve.update(returns)
            if returns and len(returns) % REPORT_EVERY == 0:
                print(
                    f"episode {len(returns):4}: mean of the last 100 returns {np.mean(returns[-100:]):5.1f}"
                )

        self.train_with(show)

    def train_with(self, show: Callable[[list[float]], object]) -> None:
        def before_episode(returns: list[float]) -> None:
            check_finite(policy)
            show(returns)

        self._result = None
        with guarded():
            policy, env = self.new_policy(), Watched(self.setup.env, before_episode)
            self.setup.loop(policy, env, self.lr, self.setup.n_episodes)
            if not env.returns:
                raise BadSetting("The loop played no episode in the `env` that it was given.")
            before_episode(env.returns)
        self._generator, self.capped = torch.get_rng_state(), env.capped
        self.finish(np.array(env.returns), lambda: policy)

    def finish(self, returns: np.ndarray, policy: Callable[[], nn.Module]) -> None:
        self._result = returns, policy

    @property
    def result(self) -> tuple[np.ndarray, Callable[[], nn.Module]]:
        if self._result is None:
            raise BadSetting("Training did not finish. Rerun the training cell first.")
        return self._result

    @property
    def returns(self) -> np.ndarray:
        return self.result[0]

    @property
    def policy(self) -> nn.Module:
        return self.result[1]()

    @property
    def first(self) -> float:
        """The mean of the first 50 returns."""
        return float(self.returns[: curves.WINDOW].mean())

    @property
    def last(self) -> float:
        """The mean of the last 50 returns."""
        return float(self.returns[-curves.WINDOW :].mean())

    @property
    def yardsticks(self) -> scores.Yardsticks:
        return scores.yardsticks(self.setup.env)

    @property
    def unit(self) -> str:
        return curves.unit_of(self.setup.env)

    def summary(self) -> str:
        window = min(curves.WINDOW, len(self.returns))
        gain = (
            f"{self.last / self.first:.1f}x"
            if min(self.first, self.last) > 0
            else f"{self.last - self.first:+.1f}"
        )
        capped = "" if self.capped is None else f"; episodes that reached the cap: {self.capped}"
        return (
            f"first {window} episodes: {self.first:.1f}, last {window}: {self.last:.1f} ({self.yardsticks})\n"
            f"improvement: {gain}{capped}"
        )

    def play(self, seeds: Iterable[int], trained: bool = True) -> list[scores.Episode]:
        """Sampled episodes of the frozen policy. They repeat, whatever else has drawn random numbers."""

        def sample(state: np.ndarray) -> Any:
            return Categorical(logits=policy(torch.tensor(state, dtype=dtype))).sample().item()

        with guarded(), torch.random.fork_rng(devices=[]), torch.no_grad():
            policy, env = self.policy if trained else self.new_policy(), copy.deepcopy(self.setup.env)
            dtype = next(policy.parameters()).dtype
            torch.manual_seed(self.seed) if self._generator is None else torch.set_rng_state(self._generator)
            return [scores.play(env, sample, seed) for seed in seeds]
