"""
======================================
Is the error equally large everywhere?
======================================

One RMSE for a whole dataset suggests that every prediction is equally uncertain. With
``heteroscedastic=True``, the noise of :func:`~sklearn_synth.make_curve` grows with the
distance from zero, while the mean stays the same.
"""

# %%
# Constant and growing noise
# --------------------------
# We measure the error of the truth itself, so none of it is due to a model.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics import root_mean_squared_error

from sklearn_synth import make_curve, plot_dataset

fig, axes = plt.subplots(
    2, 1, figsize=(8, 5.6), sharex=True, sharey=True, layout="constrained"
)
for ax, name in zip(axes, ("constant", "growing"), strict=True):
    X, y, truth = make_curve(
        800,
        noise=0.25,
        heteroscedastic=name == "growing",
        random_state=42,
        return_truth=True,
    )
    distance = np.abs(X[:, 0])
    for region, rows in {"|x| < 1": distance < 1, "|x| > 2": distance > 2}.items():
        rmse = root_mean_squared_error(y[rows], truth.predict(X[rows]))
        print(f"{name:<8} noise, {region} ({rows.sum()} rows): RMSE {rmse:.3f}")
    plot_dataset(X, y, truth, legend=ax is axes[-1], ax=ax)
    ax.set_title(f"{name.capitalize()} noise")
    ax.label_outer()
plt.show()

# %%
# The band holds 95% of the rows, about two standard deviations each way. Below, the
# error at the edges is more than twice that at the centre.
#
# What that does to an interval
# -----------------------------
# An interval of one width can cover 90% of all rows and still be wrong nearly
# everywhere. We centre one on the true mean, and set it against the exact quantiles
# from :meth:`~sklearn_synth.RegressionTruth.predict_quantiles`.
import pandas as pd

half_width = np.quantile(np.abs(y - truth.predict(X)), 0.9)

X_new, y_new = truth.sample(50_000, random_state=0)
low, high = truth.predict_quantiles(X_new, [0.05, 0.95]).T
covered = pd.DataFrame(
    {
        "one width": np.abs(y_new - truth.predict(X_new)) <= half_width,
        "true quantiles": (low <= y_new) & (y_new <= high),
    }
)
print("Coverage over all rows:", covered.mean().round(2).to_dict())

coverage = covered.groupby(np.floor(2 * X_new[:, 0]) / 2 + 0.25).mean()
fig, ax = plt.subplots(figsize=(7.5, 4), layout="constrained")
coverage.plot(marker="o", xlabel="Feature", ylabel="Share of rows covered", ax=ax)
ax.axhline(0.9, color="0.5", linestyle=":", label="target")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
plt.show()

# %%
# The fixed width is too cautious at the centre, where it covers nearly every row, and
# too bold at the edges. Test a method for prediction intervals on data like this,
# region by region.
