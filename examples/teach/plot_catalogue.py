"""
=======================================
Which shape of problem do I start from?
=======================================

Each generator puts one obstacle in a classifier's way: a curved boundary, a class
inside another, or features that say nothing one at a time. Here are eight, with 600
rows each.
"""

# %%
# Eight problems
# --------------
# This library's generators also return their *truth*, the best possible classifier.
# Those of :mod:`sklearn.datasets` have none, and are used as they are.
from sklearn.datasets import make_gaussian_quantiles

from sklearn_synth import (
    make_blobs,
    make_circles,
    make_classification,
    make_moons,
    make_spirals,
    make_xor,
)

known = {"random_state": 42, "return_truth": True}
plane = {"n_features": 2, "n_redundant": 0} | known
problems = {
    "Moons": make_moons(600, noise=0.15, **known),
    "Circles": make_circles(600, noise=0.08, factor=0.5, **known),
    "Blobs": make_blobs(600, cluster_std=2.0, **known),
    "XOR": make_xor(600, **known),
    "Spirals": make_spirals(600, n_turns=1, noise=0.025, **known),
    "Two clusters a class": make_classification(600, **plane),
    "One cluster a class": make_classification(
        600, n_classes=3, n_clusters_per_class=1, **plane
    ),
    "Gaussian quantiles": make_gaussian_quantiles(n_samples=600, random_state=42),
}
for name, (X, y, *_) in problems.items():
    print(f"{name:<21} {len(X)} rows, {y.max() + 1} classes")

# %%
# One look at each
# ----------------
# :func:`~sklearn_synth.plot_dataset` takes whatever a generator returns.
import matplotlib.pyplot as plt

from sklearn_synth import plot_dataset

fig, axes = plt.subplots(3, 3, figsize=(10, 9), layout="constrained")
for ax, (name, data) in zip(axes.flat, problems.items(), strict=False):
    plot_dataset(*data, legend=False, ax=ax)
    ax.set_title(name)
axes[2, 2].legend(*axes[1, 1].get_legend_handles_labels(), loc="center", frameon=False)
axes[2, 2].set_axis_off()
plt.show()

# %%
# A dashed line is the Bayes boundary, where the most probable class changes. A point
# on its wrong side is an error that even the best model makes.
#
# Straight lines are enough for the blobs. The moons need a bend, the circles and the
# quantiles a closed curve, and the spirals a boundary that follows every turn. In XOR
# each feature alone has the same distribution in both classes: only the pair tells
# them apart.
