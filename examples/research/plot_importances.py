"""
==============================================
Which importance method finds the true answer?
==============================================

Methods of feature importance disagree, and on real data nothing can settle the dispute.
A truth can: :meth:`~sklearn_synth.RegressionTruth.feature_importances` gives, for each
column, how much the best possible squared error rises when that column is unobserved.
"""

# %%
# A problem with a trap
# ---------------------
# The target depends on three of five columns. "size" has a near copy, "size again",
# which the mechanism never uses, and "noise" is related to nothing.
import numpy as np
import pandas as pd
from scipy import stats

from sklearn_synth import make_tabular

names = ["size", "size again", "age", "dose", "noise"]
correlation = np.eye(5)
correlation[0, 1] = correlation[1, 0] = 0.95
X, y, truth = make_tabular(
    1500,
    features=dict.fromkeys(names, stats.norm()),
    correlation=correlation,
    signal=lambda X: 2 * X["size"] + 1.5 * X["age"] + X["dose"].abs(),
    task="regression",
    noise=0.5,
    random_state=0,
    return_truth=True,
)
X_test, y_test = truth.sample(3000, random_state=0)

# %%
# Three estimates
# ---------------
# All come from a random forest, and are in units of squared error. Its impurities are
# shares, so we scale them by the variance that it explains.
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.metrics import mean_squared_error

forest = RandomForestRegressor(30, min_samples_leaf=3, random_state=0).fit(X, y)


def error_with(columns):
    refitted = clone(forest).fit(X[columns], y)
    return mean_squared_error(y_test, refitted.predict(X_test[columns]))


error = error_with(names)
permuted = permutation_importance(
    forest, X_test, y_test, scoring="neg_mean_squared_error", random_state=0
)
importances = pd.DataFrame(
    {
        "impurity": forest.feature_importances_ * (y_test.var() - error),
        # A random value costs twice what the best guess of a lost one does.
        "permutation": permuted.importances_mean / 2,
        "refit without it": [error_with(X.columns.drop(n)) - error for n in names],
        "truth, drop": truth.feature_importances("drop"),
        "truth, Shapley": truth.feature_importances("shapley"),
    },
    index=names,
)
print(importances.round(2).to_string())

# %%
import matplotlib.pyplot as plt

fig, ax = plt.subplots(figsize=(8.5, 4.6), layout="constrained")
colors = ["C0", "C1", "C2", plt.rcParams["text.color"], "0.6"]
importances.plot.bar(color=colors, width=0.8, rot=0, legend=False, ax=ax)
ax.set_ylabel("Importance, in squared error")
fig.legend(loc="outside right center", frameon=False)
plt.show()

# %%
# All methods come near the truth for "age", and understate the weak "dose", which the
# forest learns only in part. For "size" they answer different questions. Losing it
# costs little, since its copy stands in, and only the refit finds that. Impurity and
# permutation report about nine times as much: how far this forest leans on the column.
# The Shapley shares divide the pair's credit almost evenly, and none of the three
# estimates them.
