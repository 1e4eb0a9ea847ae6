"""
Quick start: what do wrong labels cost?
=======================================

Three models learn three spirals while more and more of their training labels are
wrong. How far does each fall from the best possible classifier?
"""

# %%
# Make data whose mechanism is known
# ----------------------------------
# With ``return_truth=True``, :func:`~sklearn_synth.make_spirals` also returns the best
# possible classifier for the problem. It goes wherever a scikit-learn model does.

import matplotlib.pyplot as plt
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import sklearn_synth as synth

X, y, truth = synth.make_spirals(900, noise=0.05, random_state=0, return_truth=True)
models = {
    "linear": LogisticRegression(),
    "SVM": SVC(gamma=10),
    "network": synth.TorchMLPClassifier(alpha=0.1),
    "best possible": truth,
}

# %%
# Damage it, and train
# --------------------
# :func:`~sklearn_synth.robustness_curve` cross-validates every model at every rate.
# :class:`~sklearn_synth.LabelFlipper` changes that share of each training fold's
# labels, and the test folds stay clean.

curve = synth.robustness_curve(
    models,
    X,
    y,
    corruptor=synth.LabelFlipper(),
    param_range=[0, 0.1, 0.2, 0.3],
    apply_to="train",
    random_state=0,
)
print(curve)

# %%
# Read the result
# ---------------
# On the left is the clean data, with the best possible boundary. On the right, a line
# is a model's mean accuracy and its band is one standard deviation over the fits.

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
synth.plot_dataset(X, y, truth, legend=False, ax=left)
curve.plot(ax=right)
fig.savefig("quick_start.png")
print("Saved the figure as quick_start.png in the working directory.")

# %%
# On clean labels, the support vector machine and the network are both within three
# points of the best possible accuracy, so a clean benchmark would hardly tell them
# apart. Wrong labels do: the lightly penalised network learns them and falls away,
# while the smoother SVM stays close. The linear model cannot follow a spiral at any
# rate. The truth learns nothing from the training data, so its line is flat.
