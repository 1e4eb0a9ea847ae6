"""
==================================
Are a model's probabilities right?
==================================

The usual check sorts predictions into bins and compares each bin with its share of
positive labels. That tests averages only. A generator's truth knows the exact
probability of every row, so we can check them one by one.
"""

# %%
# Three models and the true posterior
# -----------------------------------
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from sklearn_synth import TorchMLPClassifier, make_moons

X, y, truth = make_moons(2000, noise=0.3, random_state=42, return_truth=True)
X_test, y_test = truth.sample(10_000, random_state=0)
posterior = truth.predict_proba(X_test)[:, 1]

models = {
    "logistic": LogisticRegression(),
    "forest": RandomForestClassifier(random_state=42),
    "network": TorchMLPClassifier(random_state=42),
}
predicted = {
    name: model.fit(X, y).predict_proba(X_test)[:, 1] for name, model in models.items()
}

# %%
# Two views of the same predictions
# ---------------------------------
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.calibration import calibration_curve

errors = {}
fig, axes = plt.subplots(2, 2, figsize=(8.5, 7), layout="constrained")
for ax, (name, probability) in zip(axes.flat, predicted.items(), strict=False):
    share, mean = calibration_curve(y_test, probability, n_bins=10, strategy="uniform")
    errors[name] = {
        "by bin": np.abs(share - mean).mean(),
        "by row": np.abs(posterior - probability).mean(),
    }
    label = "True probability of one row"
    ax.plot(probability[:2000], posterior[:2000], ".", ms=3, color="0.6", label=label)
    ax.plot(mean, share, "o-", label="Share of class 1 in a bin")
    ax.plot([0, 1], [0, 1], "--", color=plt.rcParams["text.color"], label="Perfect")
    ax.set(title=name, xlabel="Predicted probability", ylabel="True probability")
axes[1, 1].legend(*ax.get_legend_handles_labels(), loc="center", frameon=False)
axes[1, 1].set_axis_off()
plt.show()

errors = pd.DataFrame(errors).T.rename_axis(columns="mean absolute error")
print(errors.round(3))

# %%
# The joined circles are all that real data could show, and by them the logistic model
# is well calibrated. The dots say otherwise: among the rows that it gives a probability
# near one half, some are almost surely of class 0 and some almost surely of class 1.
# Its errors cancel within a bin.
#
# The forest is too sure of itself at both ends and scattered in between. Only the
# network's dots follow the diagonal, so only its probabilities can be trusted for a
# single row.
#
# Where the errors are
# --------------------
fig, axes = plt.subplots(1, 3, figsize=(10, 3), sharey=True, layout="constrained")
for ax, (name, probability) in zip(axes, predicted.items(), strict=True):
    excess = probability - posterior
    dots = ax.scatter(*X_test.T, c=excess, s=4, cmap="coolwarm", vmin=-0.6, vmax=0.6)
    ax.set(title=name, xlabel="Feature 0")
axes[0].set_ylabel("Feature 1")
fig.colorbar(dots, ax=axes, label="Predicted minus true", extend="both")
plt.show()

# %%
# Grey is right. The logistic model is wrong over whole regions, where the tips of the
# moons cross its line. The forest errs in small patches, each round a few
# training rows.
