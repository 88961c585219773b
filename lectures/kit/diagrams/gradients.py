"""For lecture 03: many estimates of one policy's gradient, and the clouds that they make."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import torch
from torch import Tensor

from ..many_seeds.policies import Policies
from ..plots.style import looks_for
from ..plots.tables import show_table


class Frozen:
    """One run's policy, copied so that each copy plays one episode and gives one estimate."""

    def __init__(self, policies: Policies, run: int, copies: int = 2000) -> None:
        self.copies = Policies(range(copies), policies.hidden, policies.activation, policies.env)
        self.copies.weights.data[:] = policies.weights.data[run]
        self.episodes = self.copies.play(seed=0, own_starts=True)
        self.log_probs = self.copies.log_prob(self.episodes)

    def estimates(self, weights: Tensor | float) -> Tensor:
        """Each episode's sum of weight × score, as (episodes, parameters)."""
        total = (weights * self.log_probs).sum()
        return torch.autograd.grad(total, self.copies.weights, retain_graph=True)[0]


def plot_clouds(estimates: Mapping[str, Tensor], shown: int = 300) -> None:
    """A panel of dots for each method. Uphill is to the right, and the unit is the gradient's length.

    The gradient is the mean of the steadiest method. Upwards is the direction across it that varies most.
    """
    clouds = {name: values.numpy() for name, values in estimates.items()}
    variances = {name: cloud.var(0).sum() for name, cloud in clouds.items()}
    gradient = clouds[min(clouds, key=lambda name: variances[name])].mean(0)
    length, first = np.linalg.norm(gradient), next(iter(clouds))
    uphill = gradient / length
    sideways = clouds[first][:shown] - np.outer(clouds[first][:shown] @ uphill, uphill)
    across = np.linalg.svd(sideways, full_matrices=False).Vh[0]

    figure, axes = plt.subplots(1, len(clouds), sharex=True, sharey=True, squeeze=False, layout="constrained")
    rows = []
    for ax, look, (name, cloud) in zip(axes[0], looks_for(clouds), clouds.items(), strict=True):
        x, y = cloud @ uphill / length, cloud @ across / length
        ax.axvspan(-1e3, 0, color="#eeeeee", linewidth=0)
        ax.plot(x[:shown], y[:shown], ".", color=look.colour, markersize=5, alpha=0.6)
        ax.plot(x.mean(), y.mean(), "X", color="white", markeredgecolor="black", markersize=10)
        ax.set_title(name)
        mean = f"{x.mean():.1f} ± {2 * x.std() / len(x) ** 0.5:.1f}"
        rows.append([name, mean, f"{variances[name] / variances[first]:.0%}"])
    reach = 1.1 * np.percentile(np.abs(clouds[first] @ np.c_[uphill, across]) / length, 96)
    axes[0, 0].set(xlim=(-reach, reach), ylim=(-reach, reach), ylabel="sideways")
    figure.supxlabel("← downhill          uphill →", fontsize="medium")
    show_table(["", "mean, uphill", "variance"], rows)
