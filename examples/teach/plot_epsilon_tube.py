"""
==================================
What does the epsilon tube ignore?
==================================

Support vector regression pays nothing for an error smaller than ``epsilon``. Rows
strictly inside that tube round the fit have no say in it; the rest are the support
vectors. How wide should the tube be?
"""

# %%
# Two widths, two kernels
# -----------------------
# We fit a linear kernel to a line and an RBF kernel to a sine, both with noise of
# standard deviation 0.5.
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.metrics import root_mean_squared_error
from sklearn.svm import SVR

from sklearn_synth import make_curve, plot_boundaries

rows = {}
fig, axes = plt.subplots(2, 2, figsize=(10, 6.4), sharey="row", layout="constrained")
for pair, shape, kernel in zip(
    axes, ("linear", "sine"), ("linear", "rbf"), strict=True
):
    X, y, truth = make_curve(
        120, shape=shape, noise=0.5, random_state=42, return_truth=True
    )
    models = {
        f"{kernel}, epsilon = {epsilon}": SVR(kernel=kernel, C=10, epsilon=epsilon)
        for epsilon in (0.5, 1.5)
    }
    for name, model in models.items():
        predicted = model.fit(X, y).predict(X)
        rows[name] = (
            len(model.support_),
            root_mean_squared_error(truth.predict(X), predicted),
        )
    plot_boundaries(models, X, y, truth, legend=shape == "linear", ax=pair)
plt.show()

tubes = pd.DataFrame.from_dict(
    rows, orient="index", columns=["support vectors", "RMSE to the true mean"]
)
print(tubes.round(3))

# %%
# The dotted lines are the tube, and the circled rows the support vectors. On the left
# the tube is as wide as the noise, and about a third of the rows shape the fit. On the
# right it holds nearly all rows. The machine then takes the flattest function that
# keeps them inside, which lowers the slope of the line and irons out much of the sine.
#
# Epsilon has the units of the target
# -----------------------------------
# In the diabetes data of Efron, Hastie, Johnstone and Tibshirani, the target has a
# standard deviation of 77, so a tube of 1.5 would ignore next to nothing. If we
# standardise the target, ``epsilon`` is in standard deviations for any data.
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_diabetes
from sklearn.model_selection import KFold, cross_validate
from sklearn.preprocessing import StandardScaler

from sklearn_synth import make_pipeline

X, y = load_diabetes(return_X_y=True)
folds = KFold(shuffle=True, random_state=42)

records = []
for kernel in ("linear", "rbf"):
    for epsilon in (0.1, 0.5, 1.0, 1.5, 2.0):
        svr = make_pipeline(StandardScaler(), SVR(kernel=kernel, epsilon=epsilon))
        model = TransformedTargetRegressor(svr, transformer=StandardScaler())
        r2 = cross_validate(model, X, y, cv=folds)["test_score"].mean()
        share = len(model.fit(X, y).regressor_[-1].support_) / len(X)
        records.append((kernel, epsilon, r2, share))
columns = ["kernel", "epsilon", "Cross-validated R²", "Share of support vectors"]
diabetes = pd.DataFrame(records, columns=columns).pivot(
    index="epsilon", columns="kernel"
)
print(diabetes.round(2))

fig, axes = plt.subplots(1, 2, figsize=(9, 4.2), layout="constrained")
for ax, measure in zip(axes, columns[2:], strict=True):
    diabetes[measure].plot(marker="o", legend=False, ax=ax)
    ax.set(xlabel="Epsilon", ylabel=measure)
ax.legend(title="Kernel", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
plt.show()

# %%
# Half a standard deviation predicts nearly as well as a narrow tube, with about half
# the support vectors. Beyond one, the tube starts to swallow the signal along with the
# noise.
