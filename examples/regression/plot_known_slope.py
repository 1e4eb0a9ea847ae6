"""
====================================
What does noise do to a fitted line?
====================================

We take a line with a known slope and add one fixed draw of noise to it, at three
strengths. Noise does two things that are easy to confuse: it moves the estimate, and it
sets a floor under the prediction error.
"""

# %%
# One line, one draw, three strengths
# -----------------------------------
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.datasets import make_regression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error

from sklearn_synth import plot_boundaries, train_validation_test_split

X, clean, slope = make_regression(450, 1, bias=3, coef=True, random_state=42)
draw = np.random.default_rng(21).normal(size=450)
train, validation, _ = train_validation_test_split(np.arange(450), random_state=42)

rows = {}
fig, axes = plt.subplots(1, 3, figsize=(10, 3.2), sharey=True, layout="constrained")
for ax, sigma in zip(axes, (0, 10, 30), strict=True):
    y = clean + sigma * draw
    model = LinearRegression().fit(X[train], y[train])
    rows[sigma] = {
        "estimated slope": model.coef_[0],
        "validation RMSE": root_mean_squared_error(
            y[validation], model.predict(X[validation])
        ),
        "RMSE to the clean line": root_mean_squared_error(
            clean[validation], model.predict(X[validation])
        ),
    }
    named = {f"sigma = {sigma}": model}
    plot_boundaries(named, X[train], y[train], legend=False, ax=ax)
    ax.label_outer()
plt.show()

results = pd.DataFrame(rows).T.rename_axis(columns="sigma")
print(f"True slope: {slope:.3f}")
print(results.round(3))

# %%
# The cloud widens, and the line through it hardly turns. The validation error is close
# to sigma, but that is the noise in the validation rows and not a fault of the fit:
# measured against the clean line, the error is less than a tenth of it.
#
# As the draw is shared, the error of the slope is exactly three times as large at 30 as
# at 10. With a new draw for each level, chance would hide that law.
