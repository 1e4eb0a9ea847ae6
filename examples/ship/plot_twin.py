"""
=================================
Would ten times the rows pay off?
=================================

A learning curve on real data stops at the rows that you have. A *twin* goes on: it has
your table's marginals and rank correlations, a fitted model as its mechanism, and so a
known ceiling. We make one of the 442 rows of the diabetes data of Efron, Hastie,
Johnstone and Tibshirani.
"""

# sphinx_gallery_thumbnail_number = 2

# %%
# Make the twin
# -------------
# Any model that fits well can be the mechanism. The noise is what it fails to predict
# out of sample, so that the twin is about as hard as the real table.
from sklearn.datasets import load_diabetes
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from sklearn_synth import make_pipeline, make_tabular

X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
mechanism = make_pipeline(StandardScaler(), SVR(C=50, gamma=0.05)).fit(X, y)
noise = (y - cross_val_predict(mechanism, X, y)).std()
twin = {"features": X, "signal": mechanism, "task": "regression", "noise": noise}

# %%
import matplotlib.pyplot as plt

from sklearn_synth import plot_dataset

X_twin, y_twin = make_tabular(442, **twin, random_state=0)
tables = {"Real": (X, y), "Twin": (X_twin, y_twin)}
fig, axes = plt.subplots(
    1, 2, figsize=(8, 4), sharex=True, sharey=True, layout="constrained"
)
for (name, data), ax in zip(tables.items(), axes, strict=True):
    plot_dataset(*data, features="bmi", ax=ax)
    ax.set(title=name, xlabel="Body mass index", ylabel="Progress of the disease")
    ax.label_outer()

# %%
# The learning curve, past the real rows
# --------------------------------------
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import RidgeCV

from sklearn_synth import run_study

study = run_study(
    {
        "ridge": make_pipeline(StandardScaler(), RidgeCV()),
        "boosting": HistGradientBoostingRegressor(max_depth=2, max_iter=60),
    },
    make_tabular,
    params=twin,
    grid={"n_samples": [50, 150, 442, 1500, 4420]},
    n_repeats=3,
    random_state=0,
)
print(study)
study.plot().set_title("A twin of the diabetes data")
plt.show()

# %%
# At 442 rows the two models are level. Ten times as many add under 0.02 to the R² of
# the ridge and 0.04 to that of boosting, and even the best model explains only half of
# the variance. More rows would help a little; a real gain needs new columns.
#
# A twin knows only what its mechanism found. It can miss structure that 442 rows were
# too few to show, and it favours models of the mechanism's own kind, which is why the
# SVR does not compete. Try a second mechanism before you act on the answer.
