"""
==========================================
What makes Gaussian clusters hard to tell?
==========================================

We keep three centres fixed and change one property of the clusters at a time, with
:func:`~sklearn_synth.make_gaussian_mixture`: their spread, their shape, their density
and their size.
"""

# %%
# Five variations
# ---------------
# ``covariances`` takes one variance, one for each cluster, or a matrix. A list as
# ``n_samples`` gives the size of each class, and with it the priors of the truth.
import matplotlib.pyplot as plt
import numpy as np

from sklearn_synth import make_gaussian_mixture, plot_dataset

reference = {"n_samples": 600, "means": [[-2, -1], [2, -1], [0, 2]], "covariances": 1}
changes = {
    "Tight": {"covariances": 0.2},
    "Reference": {},
    "Wide": {"covariances": 3},
    "Elongated": {"covariances": [[2, 1.7], [1.7, 2]]},
    "Unequal density": {"covariances": [0.15, 1, 3]},
    "Unequal size": {"n_samples": [50, 150, 400]},
}

errors = {}
fig, axes = plt.subplots(
    2, 3, figsize=(10.5, 6), sharex=True, sharey=True, layout="constrained"
)
axes[0, 0].set(xlim=(-7.5, 7.5), ylim=(-7.5, 7.5))
for ax, (name, change) in zip(axes.flat, changes.items(), strict=True):
    X, y, truth = make_gaussian_mixture(
        **reference | change, random_state=42, return_truth=True
    )
    errors[name] = truth.bayes_error_
    print(f"{name:<16} sizes {np.bincount(y)}, Bayes error {errors[name]:.3f}")
    plot_dataset(X, y, truth, legend=name == "Wide", ax=ax)
    ax.set_title(name)
    ax.label_outer()
plt.show()

# %%
# Watch the dashed Bayes boundary. Along the top it stays put, and only the overlap
# grows. A shared elongation tilts it but keeps it straight, so a linear model can still
# be the best one. Unequal densities bend it round the tighter clusters, which no linear
# model can follow. Unequal sizes push it towards the small class: near the old border,
# the common class has become the better guess.
