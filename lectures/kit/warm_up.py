"""Compile what the lectures use, once for each computer, so that no class has to wait for it."""

import contextlib
import subprocess
import sys
from pathlib import Path

import numba

from throw_sim import jit

KERNELS = Path(__file__).parent


def use_every_kernel() -> None:
    import gymnasium as gym

    from throw_sim import rl

    from . import Critics, Policies, discounted_sums, portable
    from .many_seeds.tasks import MODULES
    from .typed_loop.records import Records

    rl.rollout([0, 0, 0])
    for task in MODULES:
        env = portable(gym.wrappers.TimeLimit(task.ENVIRONMENT(), 5))
        env.reset(seed=0)
        env.step(env.action_space.sample())
        policies = Policies([0, 1], env=env)
        episodes = policies.play(seed=0)
        discounted_sums(episodes.rewards, 0.5)
        episodes.returns()
        Records(2, policies.sizes[0]).note(episodes, episodes.rewards.numpy(), 0, episodes.states.numpy())
        losses = policies.log_prob(episodes) + Critics([0, 1], env=env).values(episodes)
        (losses * episodes.rewards).sum().backward()


def compile_once() -> None:
    """The note that it has been done lies with numba's cache, and is named after what that depends on."""
    sources = f"{jit.folder_crc(KERNELS):x}-{jit.folder_crc(Path(jit.__file__).parent):x}"
    note = KERNELS / "__pycache__" / f"compiled-{sources}-{numba.__version__}-{sys.implementation.cache_tag}"
    if note.exists():
        return
    print("Compiling the simulators. This happens once, and takes about twenty seconds.", flush=True)
    if subprocess.call([sys.executable, "-m", __name__], cwd=KERNELS.parents[1]) == 0:
        with contextlib.suppress(OSError):  # a read-only installation compiles into the user's own cache
            note.parent.mkdir(exist_ok=True)
            note.touch()


if __name__ == "__main__":
    use_every_kernel()
