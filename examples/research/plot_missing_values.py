"""
========================================
How much accuracy do missing cells cost?
========================================

We remove cells completely at random from a complete table, fill them in again inside a
pipeline, and compare with the score that the complete table would have given.
"""

# %%
# Remove a tenth of the cells
# ---------------------------
# :class:`~sklearn_synth.MCARMasker` tosses a coin for each cell, so the share that goes
# missing is near its rate and not exactly on it. It returns a new table.
import numpy as np
from sklearn.datasets import make_classification

from sklearn_synth import MCARMasker, plot_corruption

X, y = make_classification(
    800, 10, n_informative=4, n_redundant=4, n_clusters_per_class=1, random_state=42
)
masker = MCARMasker(0.1, random_state=42)
X_gaps = masker.fit_transform(X)
mask = masker.get_mask(X)

print(f"Share of cells missing: {np.isnan(X_gaps).mean():.3f}")
print(f"Other cells changed: {np.sum(X_gaps[~mask] != X[~mask])}")
print(f"Share of rows still complete: {np.mean(~mask.any(axis=1)):.2f}")
_ = plot_corruption(masker, X)

# %%
# The gaps form no pattern. They are spread so evenly that only about a third of the
# rows has none, which makes dropping incomplete rows a costly remedy.
#
# Impute inside the pipeline
# --------------------------
# An imputer learns from data, so it belongs in the pipeline, where it sees the training
# fold alone. :func:`~sklearn_synth.robustness_curve` masks both sides of each fold and
# gives both pipelines the same gaps.
import matplotlib.pyplot as plt
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_synth import robustness_curve

imputers = {"column mean": SimpleImputer(), "5 neighbours": KNNImputer()}
models = {
    name: make_pipeline(StandardScaler(), imputer, LogisticRegression())
    for name, imputer in imputers.items()
}
curve = robustness_curve(
    models,
    X,
    y,
    corruptor=MCARMasker(),
    param_range=[0, 0.1, 0.2, 0.3, 0.4],
    apply_to="both",
    n_repeats=2,
    random_state=42,
)
print(curve)
curve.plot()
plt.show()

# %%
# Rate 0 is the complete table. Four of its columns are combinations of four others, so
# a row's remaining cells say much about a lost one. The neighbours use that, and win
# back most of what the column mean loses at a rate of 0.1. Their lead shrinks when so
# many cells are gone that similar rows are hard to find.
