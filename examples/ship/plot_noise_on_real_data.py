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

X, y = load_breast_cancer(return_X_y=True)
models = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "RBF SVC": make_pipeline(StandardScaler(), SVC()),
}

sides = {"train": "Noisy training", "test": "Noisy use", "both": "Both noisy"}
curves = {}
fig, axes = plt.subplots(2, 3, figsize=(10.5, 6.2), sharey="row", layout="constrained")
for side, (top, bottom) in zip(sides, axes.T, strict=True):
    curves[side] = robustness_curve(
        models,
        X,
        y,
        corruptor=GaussianNoise(relative=True),
        param_range=[0, 0.5, 1, 1.5, 2],
        apply_to=side,
        n_repeats=2,
        scoring="balanced_accuracy",
        random_state=0,
    )
    curves[side].plot(top, legend=side == "both")
    top.set(title=sides[side], xlabel="")
    top.label_outer()

    lead = curves[side].compare("logistic", "RBF SVC")
    half_width = lead.high - lead.difference
    bottom.errorbar(lead.index, lead.difference, half_width, fmt="o", color="0.5")
    bottom.axhline(0, color="0.5", linewidth=0.8)
axes[1, 1].set_xlabel("Noise, in standard deviations")
axes[1, 0].set_ylabel("Logistic minus SVC\n(95% interval)")
plt.show()
print(curves["test"].compare("logistic", "RBF SVC").round(3))

# %%
# Noise that was present in training does moderate harm. Noise that first appears at
# test time (middle) takes the SVC almost to the chance level of 0.5: the noisy rows lie
# far from every support vector, where its kernel vanishes and the intercept decides.
#
# Which differences are real?
# ---------------------------
# The bands at the top show how single fits vary, and their overlap is no test. Both
# models saw the same folds and the same noise, so for the lower row
# :meth:`~sklearn_synth.Curve.compare` takes their differences fold by fold. Its
# interval allows for the training rows that the folds share.
#
# An interval that crosses zero leaves the order of the models open, as on the clean
# data at the left of each panel. Under strong test-time noise the logistic model is
# clearly ahead. Each interval stands alone: among fifteen, one that barely misses zero
# may do so by chance.
