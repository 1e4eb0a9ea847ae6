"""
==============================================
Can one good feature replace a flexible model?
==============================================

A linear model fails on concentric circles. But we know how they are made: the class
depends on the distance from the centre and on nothing else. We give the model that
distance.
"""

# %%
# The same model, with and without the radius
# -------------------------------------------
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from sklearn_synth import compare_models, make_circles, make_pipeline


def radius(X):
    return np.linalg.norm(X, axis=1, keepdims=True)


models = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "logistic on the radius": make_pipeline(
        FunctionTransformer(radius), StandardScaler(), LogisticRegression()
    ),
    "SVC": make_pipeline(StandardScaler(), SVC(C=10)),
}
X, y, truth = make_circles(
    900, factor=0.5, noise=0.1, random_state=42, return_truth=True
)
result = compare_models(models, X, y, random_state=42)
print(result)

# %%
import matplotlib.pyplot as plt

from sklearn_synth import plot_boundaries

train = result.split.train
plot_boundaries(result.estimators, X[train], y[train], truth, support_vectors=False)
plt.show()

# %%
# A threshold on the radius is a circle in the plane. In the second panel it lies on the
# dashed Bayes boundary. The SVC finds nearly the same circle without being told.
#
# What the knowledge is worth
# ---------------------------
# The SVC pays for its freedom in rows. :func:`~sklearn_synth.difficulty_curve` shows
# how many, on fresh samples of each size.
from sklearn_synth import difficulty_curve

curve = difficulty_curve(
    {name: models[name] for name in ("logistic on the radius", "SVC")},
    make_circles,
    param_name="n_samples",
    param_range=[6, 12, 25, 50, 100],
    generator_params={"factor": 0.5, "noise": 0.1},
    n_repeats=10,
    random_state=42,
)
print(curve)
curve.plot()
plt.show()

# %%
# With the radius, six rows come close to the best possible accuracy. The SVC needs
# several times as many. The price is an assumption: this feature works only for circles
# round the origin.
