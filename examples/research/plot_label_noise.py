"""
======================================
Does it matter which labels are wrong?
======================================

"Ten percent label noise" can mean slips of the hand that fall anywhere, honest mistakes
on hard cases, or one class that is often recorded as another.
:class:`~sklearn_synth.LabelFlipper` makes all three, and they harm models differently.
"""

# %%
# An exact share, and nothing else
# --------------------------------
# A corruptor of the target has ``fit_resample`` in place of ``transform``. It changes
# an exact count of labels, and no feature.
import numpy as np

from sklearn_synth import LabelFlipper, make_moons

X, y = make_moons(600, noise=0.18, random_state=42)
X_after, y_after = LabelFlipper(0.1, random_state=42).fit_resample(X, y)

print(f"Labels changed: {np.sum(y_after != y)} of {len(y)}")
print(f"Feature values changed: {np.sum(X_after != X)}")

# %%
# Three ways to get 60 wrong labels
# ---------------------------------
# In a transition matrix a row is a true class and a column an observed one. This one
# records a fifth of class 1 as class 0. Flipped labels are circled.
import matplotlib.pyplot as plt

from sklearn_synth import plot_corruption

flippers = {
    "Uniform": LabelFlipper(0.1, random_state=42),
    "Near the boundary": LabelFlipper(0.1, mechanism="boundary", random_state=42),
    "One way": LabelFlipper(transition_matrix=[[1, 0], [0.2, 0.8]], random_state=42),
}

fig, axes = plt.subplots(2, 2, figsize=(9, 6.2), layout="constrained")
for (name, flipper), ax in zip(flippers.items(), axes.flat, strict=False):
    plot_corruption(flipper, X, y, legend=False, ax=ax)
    ax.set_title(f"{name}\n{flipper.fit(X, y).mask_.sum()} flipped")
axes[1, 1].legend(*ax.get_legend_handles_labels(), loc="center", frameon=False)
axes[1, 1].set_axis_off()

# %%
# What each costs
# ---------------
# :func:`~sklearn_synth.robustness_curve` trains on flipped labels and scores on clean
# ones. For the one-way noise the levels are matrices, which we plot at the share of
# all labels that each one flips.
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from sklearn_synth import robustness_curve

models = {"SVC": SVC(), "nearest neighbour": KNeighborsClassifier(1)}
rates = [0, 0.1, 0.2, 0.3]
matrices = [[[1, 0], [2 * rate, 1 - 2 * rate]] for rate in rates]
studies = {
    "Uniform": {"corruptor": LabelFlipper(), "param_range": rates},
    "Near the boundary": {
        "corruptor": LabelFlipper(mechanism="boundary"),
        "param_range": rates,
    },
    "One way": {
        "corruptor": LabelFlipper(),
        "param_name": "transition_matrix",
        "param_range": matrices,
    },
}

accuracy = {}
fig, axes = plt.subplots(1, 3, figsize=(12, 3.8), sharey=True, layout="constrained")
for (name, study), ax in zip(studies.items(), axes, strict=True):
    curve = robustness_curve(
        models, X, y, apply_to="train", n_repeats=2, random_state=42, **study
    )
    means = curve.scores.pivot_table("test_score", "level", "model", sort=False)
    accuracy[name] = means.set_axis(rates)
    print(f"{name}\n{accuracy[name].round(3)}\n")
    accuracy[name].plot(style=["o-", "s-"], xticks=rates, legend=False, ax=ax)
    ax.set(title=name, xlabel="Share flipped", ylabel="Accuracy")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
plt.show()

# %%
# The nearest neighbour repeats whatever it was told, so it loses nearly a point of
# accuracy for each point of noise, whichever labels are wrong. The SVC outvotes uniform
# noise almost entirely, because the right label stays in the majority everywhere. Flips
# near the boundary cost it more. One-way flips ruin it once they take over half of
# class 1: the wrong label is then the majority, and the SVC follows it. A model that
# withstands uniform flips has passed the easiest of the three tests.
