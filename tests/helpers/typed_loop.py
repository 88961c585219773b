"""Lecture 02's typed code, edited, and called with the kit or without it."""

import copy

import numpy as np
import torch

from lectures import kit

from .notebooks import Session

SMALL = {"N_EPISODES = 1200": "N_EPISODES = 30", "range(64)": "range(3)", "2200": "2003"}
STEP, PAID = "optimizer.step()", "rewards.append(reward)"
NEXT_LINE = "\n        "


def lecture(edits=()):
    """Its functions and its environment, with nothing trained."""
    session = Session("02", edits)
    cells = session.cells[: session.cells.index(*session.tagged("training"))]
    session.run([cell for cell in cells if "plot_strip" not in cell.source])
    return session.names


def answers(names, lr, seeds, **options):
    parts = [names[name] for name in ["make_policy", "env", "play", "reinforce"]]
    return kit.what_if(*parts, lr, names["N_EPISODES"], seeds, **options)


def typed(names, lr, seed):
    """The independent answer: the notebook's own functions in float64, with no kit around them."""
    env = copy.deepcopy(names["env"])
    env.np_random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    np.random.seed(seed)
    policy = names["make_policy"]().double()
    policy.register_forward_pre_hook(lambda _, inputs: inputs[0].double())
    return names["reinforce"](policy, env, names["play"], lr, names["N_EPISODES"])
