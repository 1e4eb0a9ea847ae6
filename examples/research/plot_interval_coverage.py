"""
==========================================================
Do prediction intervals still cover when the inputs shift?
==========================================================

A split conformal interval covers 90% of new rows, provided that they are like the rows
on which it was calibrated. :class:`~sklearn_synth.CovariateShift` breaks that promise
in one stated way: it changes which rows occur, and leaves the target's law given the
features alone.
"""

# %%
# Two kinds of interval
# ---------------------
# Both fit a model on half of the rows and calibrate on the rest. One has the same width
# everywhere. The other learns how large the errors are at each place, and scales its
# width to match.
import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor


class Conformal(BaseEstimator):
    """A 90% interval round a line, with a width in proportion to a `scale` model."""

    def __init__(self, scale):
        self.scale = scale

    def fit(self, X, y):
        self.mean_ = LinearRegression().fit(X[::2], y[::2])
        errors = np.abs(y - self.mean_.predict(X))
        self.scale_ = clone(self.scale).fit(X[::2], errors[::2])
        ratios = errors[1::2] / self.scale_.predict(X[1::2])
        self.factor_ = np.quantile(ratios, 0.9 * (1 + 1 / len(ratios)), method="higher")
        return self

    def half_width(self, X):
        return self.factor_ * self.scale_.predict(X)


def coverage(run):
    errors = np.abs(run.y_test - run.model.mean_.predict(run.X_test))
    return np.mean(errors <= run.model.half_width(run.X_test))


def width(run):
    return 2 * run.model.half_width(run.X_test).mean()


# %%
# Test rows from the noisy side
# -----------------------------
# The noise of this problem grows with feature 0. The shift keeps a quarter of the test
# rows, and the stronger it is, the more it favours those where that feature is high.
import matplotlib.pyplot as plt

from sklearn_synth import CovariateShift, make_tabular, run_study

study = run_study(
    {
        "one width": Conformal(DummyRegressor()),
        "scaled width": Conformal(KNeighborsRegressor(50)),
    },
    make_tabular,
    params={
        "n_samples": 2000,
        "features": 2,
        "task": "regression",
        "signal": "linear",
        "noise": lambda X: np.exp(0.6 * X[:, 0]),
    },
    corruptors={"shift": CovariateShift(depends_on=[0], keep=0.25)},
    apply_to="test",
    grid={"shift__strength": [0, 1, 2, 3, 4]},
    metrics=[coverage, width],
    n_repeats=10,
    random_state=0,
)
print(study)

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4.5), layout="constrained")
study.plot(y="coverage", legend=False, ax=left)
study.plot(y="width", ax=right)
left.axhline(0.9, color="0.5", linestyle=":")
left.set_title("Rows covered")
right.set_title("Mean width")
plt.show()

# %%
# Without a shift both intervals cover 90%, the dotted line. The one of fixed width does
# so by covering too much where the noise is low and too little where it is high, and
# falls below 75% once the test rows come from the noisy side. The scaled one widens
# there, and loses only a few points.
