"""
==========================================
What makes Gaussian clusters hard to tell?
==========================================

We keep three centres fixed and change one property of the clusters at a time, with
:func:`~sklearn_synth.make_gaussian_mixture`: their spread, their shape, their density
and their size.
"""

# %%
# Four variations
# ---------------
# ``covariances`` takes one variance, one for each cluster, or a matrix. A list as
# ``n_samples`` gives the size of each class, and with it the priors of the truth.
import matplotlib.pyplot as plt
import numpy as np

from sklearn_synth import make_gaussian_mixture, plot_dataset

reference = {"n_samples": 600, "means": [[-2, -1], [2, -1], [0, 2]]}
changes = {
    "Tight": {"covariances": 0.5},
    "Elongated": {"covariances": [[2, 1.7], [1.7, 2]]},
    "Unequal density": {"covariances": [0.15, 1, 3]},
    "Wide": {"covariances": 3},
    "Wide, unequal size": {"covariances": 3, "n_samples": [50, 150, 400]},
}

errors = {}
fig, axes = plt.subplots(2, 3, figsize=(9.5, 6.6), layout="constrained")
for ax, (name, change) in zip(axes.flat, changes.items(), strict=False):
    X, y, truth = make_gaussian_mixture(
        **reference | change, random_state=42, return_truth=True
    )
    errors[name] = truth.bayes_error_
    print(f"{name:<18} sizes {np.bincount(y)}, Bayes error {errors[name]:.3f}")
    ax.set(xlim=(-6, 6), ylim=(-6, 6))
    plot_dataset(X, y, truth, legend=False, ax=ax)
    ax.set_title(f"{name}\nBayes error {errors[name]:.1%}")
axes[1, 2].legend(*ax.get_legend_handles_labels(), loc="center", frameon=False)
axes[1, 2].set_axis_off()
plt.show()

# %%
# Watch the dashed Bayes boundary. A wider spread leaves it where it was, and only the
# overlap grows. A shared elongation tilts it but keeps it straight, so a linear model
# can still be the best one. Unequal densities bend it round the tighter clusters, which
# no linear model can follow. Unequal sizes push it far into the small class: near the
# old border, the common class has become the better guess.
