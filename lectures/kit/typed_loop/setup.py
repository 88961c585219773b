"""What stood in the notebook at one moment, and how to tell that it has been edited since."""

import copy
import dis
import inspect
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import cloudpickle
import gymnasium as gym
from torch import nn

from ..errors import BadSetting, check_whole
from ..many_seeds.environments import name_of
from ..many_seeds.networks import input_size

MAX_EPISODES = 10_000_000
Ingredients = dict[str, object]  # a name in the notebook, and something that changes when it does


def sizes(env: gym.Env) -> tuple[int, int]:
    """The numbers of inputs and outputs that a softmax policy needs."""
    if not isinstance(env.action_space, gym.spaces.Discrete):
        raise BadSetting(
            f"A softmax picks one of a few actions, but {name_of(env)}'s are {env.action_space}."
        )
    return input_size(env), int(env.action_space.n)


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def digest(value: object) -> object:
    try:
        return cloudpickle.dumps(value)
    except Exception:  # an open file, say, or anything else that objects to being pickled
        return id(value)


def ingredients(function: Callable[..., Any], found: Ingredients | None = None) -> Ingredients:
    """A function's code, less its comments and layout, and all that it reads from the notebook."""
    found = {} if found is None else found
    if not inspect.isfunction(function):
        return found | {getattr(function, "__name__", "the loop"): digest(function)}
    steps = [step for code in nested(function.__code__) for step in dis.get_instructions(code)]
    code = [(step.opname, step.argrepr) for step in steps if not isinstance(step.argval, CodeType)]
    held = function.__defaults__, function.__kwdefaults__, inspect.getclosurevars(function).nonlocals
    found[function.__name__] = repr(code), digest(held)
    for name in {step.argval for step in steps if step.opname == "LOAD_GLOBAL"} & function.__globals__.keys():
        value = function.__globals__[name]
        if not (inspect.isfunction(value) and value.__globals__ is function.__globals__):
            found[name] = digest(value)
        elif value.__name__ not in found:
            ingredients(value, found)
    return found


class Setup:
    """`loop(policy, env, lr, n_episodes)` trains the network that `make_policy()` returns."""

    def __init__(
        self, env: gym.Env, make_policy: Callable[[], nn.Module], loop: Callable[..., Any], n_episodes: int
    ) -> None:
        self.env, self.make_policy, self.loop = copy.deepcopy(env), make_policy, loop
        self.n_episodes = check_whole(n_episodes, "The number of episodes", 1, MAX_EPISODES)
        self.ingredients = ingredients(make_policy) | ingredients(loop)
        self.ingredients |= {"env": digest(env), "the number of episodes": n_episodes}

    def changes_since(self, earlier: "Setup") -> list[str]:
        return sorted(
            name for name, now in self.ingredients.items() if earlier.ingredients.get(name, now) != now
        )
