"""
==========================================
Can a larger C make up for a wrong kernel?
==========================================

A tight cluster lies inside a wide one. We let a linear machine pay dearly for every
error, and set it against an RBF kernel with default settings.
"""

# %%
# One cluster inside another
# --------------------------
import matplotlib.pyplot as plt
from sklearn.svm import SVC, LinearSVC

from sklearn_synth import make_blobs, plot_boundaries

X, y, truth = make_blobs(
    [150, 300],
    cluster_std=[0.5, 2.0],
    center_box=(0, 2),
    random_state=123,
    return_truth=True,
)
models = {"linear, C=1000": LinearSVC(C=1000).fit(X, y), "RBF": SVC().fit(X, y)}

plot_boundaries(models, X, y, truth, support_vectors=False)
plt.show()

# %%
# The dashed Bayes boundary is a circle, as it is for any two round Gaussians of unequal
# spread. The RBF kernel finds it. No line can, whatever its errors cost.
#
# On these rows and on new ones
# -----------------------------
import pandas as pd
from sklearn.dummy import DummyClassifier

fresh = truth.sample(20_000, random_state=0)
others = {"majority": DummyClassifier().fit(X, y), "Bayes": truth}
scores = pd.DataFrame(
    {
        name: {"train": model.score(X, y), "fresh": model.score(*fresh)}
        for name, model in (models | others).items()
    }
).T
print(scores.round(4))

# %%
# The line is less accurate than always naming the larger class: it minimises a loss
# that stands in for the error rate, and the two part ways when no line fits.
#
# On the training rows the RBF machine is even a little ahead of the best possible
# model, because it was fitted to them. On fresh rows it is just behind.
