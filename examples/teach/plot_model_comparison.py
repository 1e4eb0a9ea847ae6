"""
===========================================
Which model should learn a curved boundary?
===========================================

A logistic regression, a support vector machine and a small neural network meet two
problems that no straight line solves. :func:`~sklearn_synth.compare_models` fits them
on 60% of the rows, chooses on 20%, and keeps the last 20% for the test.
"""

# %%
# The candidates
# --------------
# The scalers sit inside pipelines, so they learn from training rows only.
# :class:`~sklearn_synth.TorchMLPClassifier` scales its own input. We give it a weak
# penalty to see what that does; by default it chooses one itself.
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sklearn_synth import TorchMLPClassifier, make_pipeline

models = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "SVC": make_pipeline(StandardScaler(), SVC(C=10)),
    "network": TorchMLPClassifier(alpha=0.01, random_state=42),
}

# %%
# Moons
# -----
# Only the winner and a baseline named in advance get a test score, so that nobody can
# choose by it. Our baseline, the model to beat, is the SVC.
import matplotlib.pyplot as plt

from sklearn_synth import compare_models, make_moons, plot_boundaries

protocol = {"scoring": "balanced_accuracy", "baseline": "SVC", "random_state": 42}

X, y, truth = make_moons(900, noise=0.18, random_state=42, return_truth=True)
moons = compare_models(models, X, y, **protocol)
print(moons)

train = moons.split.train
plot_boundaries(moons.estimators, X[train], y[train], truth, support_vectors=False)
plt.show()

# %%
# The panels show the training rows, each model's regions, and the dashed Bayes
# boundary. The straight line cuts the tips off both moons. The SVC stays near the Bayes
# boundary wherever there is data. The network bends to reach single points: it has the
# best training score, and gains nothing by it on validation.
#
# Circles
# -------
from sklearn_synth import make_circles

X, y, truth = make_circles(
    900, factor=0.5, noise=0.1, random_state=42, return_truth=True
)
circles = compare_models(models, X, y, **protocol)
print(circles)

train = circles.split.train
plot_boundaries(circles.estimators, X[train], y[train], truth, support_vectors=False)
plt.show()

# %%
# Here a line is no better than a coin, and both other models find the ring. With 180
# validation rows, one row is worth 0.006, so do not read much into a gap of that size.
#
# Keeping the network
# -------------------
# The network pickles like any estimator. To use it in PyTorch, or to store it without
# pickled code, take its :meth:`~sklearn_synth.TorchMLPClassifier.to_module`. The
# scaling is folded into the weights, so the module takes raw features.
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import nn

network = circles.estimators["network"]
reloaded = nn.Sequential(
    nn.Linear(2, 12), nn.Tanh(), nn.Linear(12, 12), nn.Tanh(), nn.Linear(12, 1)
).double()
with TemporaryDirectory() as folder:
    path = Path(folder) / "network.pt"
    torch.save(network.to_module().state_dict(), path)
    reloaded.load_state_dict(torch.load(path, weights_only=True))

with torch.no_grad():
    logits = reloaded(torch.from_numpy(X)).numpy().ravel()
print("Same logits after reloading:", np.allclose(logits, network.decision_function(X)))
