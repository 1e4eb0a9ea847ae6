r"""
=========================================
How wide is the margin, and what sets it?
=========================================

Of all the lines that separate two classes, a support vector machine takes the one with
the widest empty band round it. With weights :math:`w`, that band is
:math:`2 / \lVert w \rVert` wide. :func:`~sklearn_synth.make_margin` builds data round a
band of a given width, so there is a right answer to check.
"""

# %%
# A hard margin
# -------------
# A very large ``C`` forbids any row to enter the band. We do not scale the features, so
# that the width stays in their units.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.svm import SVC

from sklearn_synth import make_margin, plot_boundaries

X, y, truth = make_margin(80, margin=1.0, random_state=42, return_truth=True)
hard = SVC(kernel="linear", C=1e6, tol=1e-6).fit(X, y)

norm = np.linalg.norm(hard.coef_)
print(f"Width of the margin: {2 / norm:.3f}")
print(f"Cosine to the true direction: {np.vdot(hard.coef_, truth.coef_) / norm:.3f}")
print(f"Support vectors: {len(hard.support_)} of {len(X)} rows")

plot_boundaries({"Hard margin": hard}, X, y)
plt.show()

# %%
# The dotted lines are the edges of the band, and the circled rows on them are the
# *support vectors*. They alone hold the line in place: without all other rows, the fit
# is the same.
alone = SVC(kernel="linear", C=1e6, tol=1e-6).fit(X[hard.support_], y[hard.support_])
print("Same weights:", np.allclose(alone.coef_, hard.coef_, atol=1e-3))

# %%
# A soft margin
# -------------
# With noise, no band is empty. A row may then *violate* the margin, by lying in the
# band or beyond it, at a price of ``C`` times its depth.
import pandas as pd

X, y = make_margin(80, margin=1.0, noise=0.7, random_state=42)
models = {f"C = {C}": SVC(kernel="linear", C=C).fit(X, y) for C in (0.02, 0.3, 100)}

trade = pd.DataFrame(
    [
        {
            "width": 2 / np.linalg.norm(model.coef_),
            # Rows on the edge are at 1, to within the solver's tolerance.
            "violations": np.sum((2 * y - 1) * model.decision_function(X) < 0.99),
            "support vectors": len(model.support_),
        }
        for model in models.values()
    ],
    index=list(models),
)
print(trade.round(2))

plot_boundaries(models, X, y)
plt.show()

# %%
# As ``C`` grows violations get dearer, so the band narrows to have fewer of them.
# Each violating row is a support vector. A small ``C`` therefore rests the line on many
# rows, and a large one on the few nearest to the border.
#
# No C makes up for a wrong kernel
# --------------------------------
# A tight cluster lies inside a wide one. We let a linear machine pay dearly for every
# error, and set it against an RBF kernel with default settings.
from sklearn.svm import LinearSVC

from sklearn_synth import make_blobs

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
