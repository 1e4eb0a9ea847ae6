"""
=======================================
What if a row has more than one target?
=======================================

In a multilabel problem a row has any number of labels, and in a multi-output regression
several responses. scikit-learn generates both; here is what its parameters give and how
to study such data.
"""

# %%
# Several labels
# --------------
# ``n_labels`` is the mean of a Poisson law, from which counts of zero and counts above
# the number of classes are redrawn. So the mean that you get is only near it.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_multilabel_classification

X, Y = make_multilabel_classification(
    200, 12, n_classes=4, n_labels=2, allow_unlabeled=False, random_state=42
)
print(f"X {X.shape}, Y {Y.shape}: {Y.sum(axis=1).mean():.3f} labels a row")

fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 4), layout="constrained")
left.bar(*np.unique(Y.sum(axis=1), return_counts=True))
left.set(xlabel="Labels in a row", ylabel="Rows", xticks=range(1, 5))
together = Y.T @ Y
right.imshow(together, cmap="Blues", vmin=0, vmax=1.6 * together.max())
for (i, j), count in np.ndenumerate(together):
    right.text(j, i, count, ha="center", va="center", color="black")
right.set(xlabel="Label", ylabel="Label", xticks=range(4), yticks=range(4))
right.set_title("Rows with both labels")
plt.show()

# %%
# No row is without a label. The diagonal counts the rows of each label, and shows that
# the labels are far from equally common.
#
# Several responses
# -----------------
# With ``coef=True``, :func:`~sklearn.datasets.make_regression` returns one column of
# true coefficients for each response. :func:`~sklearn_synth.compare_models` takes such
# a target as it is, and averages the score over its columns.
from sklearn.datasets import make_regression
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression

from sklearn_synth import compare_models

X, responses, coef = make_regression(
    200, 5, n_informative=3, n_targets=2, noise=20, coef=True, random_state=42
)
result = compare_models(
    {"linear": LinearRegression()},
    X,
    responses,
    baseline=DummyRegressor(),
    random_state=42,
)
print(result)
estimated = result.best_estimator.coef_

fig, axes = plt.subplots(1, 2, figsize=(8, 3), sharey=True, layout="constrained")
for output, ax in enumerate(axes):
    ax.bar(range(5), coef[:, output], color="0.65", label="True")
    ax.plot(estimated[output], "o", label="Estimated")
    ax.set(title=f"Response {output}", xlabel="Feature")
axes[0].set_ylabel("Coefficient")
fig.legend(*ax.get_legend_handles_labels(), loc="outside right center", frameon=False)
plt.show()

# %%
# Both responses depend on the same three features, each with weights of its own. One
# fit recovers the two sets.
