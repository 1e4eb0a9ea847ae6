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
import numpy as np
import pandas as pd
from sklearn.datasets import make_regression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error

from sklearn_synth import train_validation_test_split

X, clean, slope = make_regression(450, 1, bias=3, coef=True, random_state=42)
draw = np.random.default_rng(21).normal(size=450)
train, validation, _ = train_validation_test_split(np.arange(450), random_state=42)

rows = {}
models = {}
for sigma in (0, 10, 30):
    y = clean + sigma * draw
    model = models[sigma] = LinearRegression().fit(X[train], y[train])
    rows[sigma] = {
        "estimated slope": model.coef_[0],
        "validation RMSE": root_mean_squared_error(
            y[validation], model.predict(X[validation])
        ),
        "RMSE to the clean line": root_mean_squared_error(
            clean[validation], model.predict(X[validation])
        ),
    }

results = pd.DataFrame(rows).T.rename_axis(columns="sigma")
print(f"True slope: {slope:.3f}")
print(results.round(3))

# %%
# Beside a slope of 90 the errors of the fits are too small to see, so the lower panel
# takes the true line away from each.
import matplotlib.pyplot as plt

ends = np.array([[-3.0], [3.0]])
true_line = 3 + slope * ends[:, 0]
dashed = {"color": plt.rcParams["text.color"], "linestyle": "--"}

fig, (top, bottom) = plt.subplots(
    2, figsize=(8, 5.6), sharex=True, layout="constrained"
)
top.scatter(X[train], y[train], s=10, color="0.6", label="Rows at noise 30")
top.plot(ends, true_line, label="True line", **dashed)
top.set_ylabel("Target")
for (sigma, model), shade in zip(models.items(), (0.75, 0.5, 0.25), strict=True):
    error = model.predict(ends) - true_line
    bottom.plot(
        ends, error, c=plt.cm.viridis(shade), lw=3, label=f"Fit at noise {sigma}"
    )
bottom.plot(ends, [0, 0], **dashed)
bottom.set(xlabel="Feature", ylabel="Fitted minus true line")
fig.legend(loc="outside right center", frameon=False)
plt.show()

# %%
# Even in the widest cloud, the fitted line hardly turns. The validation error is close
# to sigma, but that is the noise in the validation rows and not a fault of the fit:
# measured against the clean line, the error is less than a tenth of it.
#
# As the draw is shared, the error of the slope is exactly three times as large at 30 as
# at 10. With a new draw for each level, chance would hide that law.
