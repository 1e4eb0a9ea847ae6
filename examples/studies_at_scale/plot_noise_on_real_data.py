"""
==================================================
Which model stands measurement noise on real data?
==================================================

A study needs no generator: any table can be corrupted. We add noise to the 30
measurements of the Breast Cancer Wisconsin (Diagnostic) data, which W. H. Wolberg,
W. N. Street and O. L. Mangasarian collected and scikit-learn bundles, and ask whether
two models that tie on clean data still tie.
"""

# %%
# Noise in training, or noise in use
# ----------------------------------
# The columns have very different units, so ``relative=True`` measures the noise in
# standard deviations of each. ``apply_to`` sets the question: "train" is learning from
# a poor instrument, "test" is being deployed on one, and "both" is having no other.
import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sklearn_synth import GaussianNoise, robustness_curve

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
models = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "RBF SVC": make_pipeline(StandardScaler(), SVC()),
}

curves = {}
fig, axes = plt.subplots(1, 3, figsize=(11, 3.6), sharey=True, layout="constrained")
for side, ax in zip(["train", "test", "both"], axes, strict=True):
    curves[side] = robustness_curve(
        models,
        X,
        y,
        corruptor=GaussianNoise(relative=True),
        param_range=[0, 0.5, 1, 1.5, 2],
        apply_to=side,
        scoring="balanced_accuracy",
        random_state=0,
    )
    curves[side].plot(ax, legend=ax is axes[0])
    ax.set(title=f'apply_to="{side}"', xlabel="Noise, in standard deviations")
    ax.label_outer()

# %%
# Noise that was present in training does moderate harm. Noise that first appears at
# test time (middle) takes the SVC almost to the chance level of 0.5: the noisy rows lie
# far from every support vector, where its kernel vanishes and the intercept decides.
#
# Which differences are real?
# ---------------------------
# The bands above show how single fits vary, and their overlap is no test. Both models
# saw the same folds and the same noise, so :meth:`~sklearn_synth.Curve.compare` takes
# their differences fold by fold. Its interval allows for the training rows that the
# folds share.
differences = {
    side: curve.compare("logistic", "RBF SVC") for side, curve in curves.items()
}
print(differences["test"].round(3))

fig, axes = plt.subplots(1, 3, figsize=(11, 3.2), sharey=True, layout="constrained")
for (side, table), ax in zip(differences.items(), axes, strict=True):
    ax.errorbar(
        table.index, table.difference, table.high - table.difference, fmt="o", capsize=4
    )
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set(title=f'apply_to="{side}"', xlabel="Noise, in standard deviations")
axes[0].set_ylabel("Logistic minus SVC\n(95% interval)")
plt.show()

# %%
# An interval that crosses zero leaves the order of the models open, as on the clean
# data at the left of each panel. Under strong test-time noise the logistic model is
# clearly ahead. Each interval stands alone: among fifteen, one that barely misses zero
# may do so by chance.
