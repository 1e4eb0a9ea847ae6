r"""
==========================================
What does a model miss in five dimensions?
==========================================

The mean of :func:`~sklearn_synth.make_friedman1` has an interaction, a parabola and two
linear terms:

.. math:: 10 \sin(\pi x_0 x_1) + 20 (x_2 - 0.5)^2 + 10 x_3 + 5 x_4.

A score says how far a model is from it. A slice through both says where. The problem is
from J. Friedman, "Multivariate adaptive regression splines", 1991.
"""

# %%
# A line, a forest and the floor
# ------------------------------
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error

from sklearn_synth import compare_models, make_friedman1

X, y, truth = make_friedman1(1200, 5, noise=1.5, random_state=42, return_truth=True)
result = compare_models(
    {
        "linear": LinearRegression(),
        "forest": RandomForestRegressor(180, min_samples_leaf=3, random_state=42),
    },
    X,
    y,
    scoring="neg_root_mean_squared_error",
    baseline="linear",
    random_state=42,
)
print(-result.scores.round(3).rename_axis(index=None, columns="RMSE"))

test = result.split.test
floor = root_mean_squared_error(y[test], truth.predict(X[test]))
print(f"The truth's test RMSE: {floor:.3f}")

# %%
# The forest wins, and closes about half of the linear model's gap to the truth.
#
# A slice of each surface
# -----------------------
# We vary the two features that interact, and hold the other three at 0.5. The truth is
# an estimator, so the same code draws all three panels.
import matplotlib.pyplot as plt
import numpy as np

x0, x1 = np.meshgrid(np.linspace(0, 1, 60), np.linspace(0, 1, 60))
plane = np.full((x0.size, 5), 0.5)
plane[:, 0], plane[:, 1] = x0.ravel(), x1.ravel()
surfaces = {
    name: model.predict(plane).reshape(x0.shape)
    for name, model in ({"truth": truth} | result.estimators).items()
}

panels = [["truth", "linear"], ["truth", "forest"]]
fig, axes = plt.subplot_mosaic(
    panels, figsize=(9.5, 5.6), width_ratios=[2.2, 1], layout="constrained"
)
for name, surface in surfaces.items():
    ax = axes[name]
    shades = ax.contourf(x0, x1, surface, levels=np.arange(7, 23))
    ax.set(title=name, xlabel="Feature 0", ylabel="Feature 1")
fig.colorbar(shades, ax=[*axes.values()], label="Predicted target")
plt.show()

# %%
# The true surface rises to a curved ridge and falls again in the top right corner. The
# linear model can only tilt a plane, and is highest just where the truth has fallen.
# The forest finds the rise, in steps along the axes, but smooths away most of the fall:
# few training rows lie in that corner.
