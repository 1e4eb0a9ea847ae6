"""
==========================================
When does robust regression beat the mean?
==========================================

A few gross errors in the response drag a least-squares line towards them, while the
Huber loss all but ignores them. Whether that is an advantage depends on whether the
errors also occur in the data on which the model is judged.
"""

# %%
# Errors in the training data only
# --------------------------------
# We split first, then let :class:`~sklearn_synth.ResponseContaminator` raise 8% of the
# training responses by 12. The validation rows stay clean.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import HuberRegressor, LinearRegression
from sklearn.metrics import root_mean_squared_error

from sklearn_synth import (
    ResponseContaminator,
    make_curve,
    plot_corruption,
    train_validation_test_split,
)

X, y = make_curve(500, shape="linear", noise=0.3, random_state=32)
X_train, X_val, _, y_train, y_val, _ = train_validation_test_split(
    X, y, random_state=42
)
contaminator = ResponseContaminator(0.08, shift=12, random_state=32)
_, y_raised = contaminator.fit_resample(X_train, y_train)
print(f"Raised: {contaminator.mask_.sum()} of {len(y_train)} training responses")

models = {"least squares": LinearRegression(), "Huber": HuberRegressor()}
ends = np.array([[-3.0], [3.0]])

ax = plot_corruption(contaminator, X_train, y_train, legend=False)
for name, model in models.items():
    model.fit(X_train, y_raised)
    rmse = root_mean_squared_error(y_val, model.predict(X_val))
    print(f"{name}: clean validation RMSE {rmse:.3f}")
    ax.plot(ends, model.predict(ends), linewidth=2, zorder=4, label=name)
_ = ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)

# %%
# The least-squares line floats above the clean points by about 8% of 12, or
# 0.96. The Huber line runs through them, and its error is close to the noise of 0.3.
# The last digits depend on which rows were hit.
#
# Errors in the evaluation data too
# ---------------------------------
# If the large values are real events and not recording errors, they will come again.
# ``apply_to="both"`` puts them in the test folds as well.
from sklearn_synth import robustness_curve

settings = {
    "Clean test,\nRMSE": ("train", "neg_root_mean_squared_error"),
    "Contaminated,\nRMSE": ("both", "neg_root_mean_squared_error"),
    "Contaminated,\nabsolute error": ("both", "neg_mean_absolute_error"),
}

curves = {}
fig, axes = plt.subplots(1, 3, figsize=(11, 4), layout="constrained")
for (title, (side, scoring)), ax in zip(settings.items(), axes, strict=True):
    curves[title] = robustness_curve(
        models,
        X,
        y,
        corruptor=ResponseContaminator(shift=12),
        param_range=[0, 0.04, 0.08, 0.16, 0.24],
        apply_to=side,
        n_repeats=2,
        scoring=scoring,
        random_state=42,
    )
    curves[title].plot(ax, legend=ax is axes[-1])
    ax.set(
        title=title, ylabel="Test error" if ax is axes[0] else "", xticks=[0, 0.1, 0.2]
    )
    print(f"{curves[title]}\n")
plt.show()

# %%
# On clean test data (left) Huber wins by a wide margin. On contaminated test data
# (middle) the order reverses: squared error rewards the mean of the responses, shifted
# ones included, and that is what least squares estimates. Absolute error (right)
# rewards the median, and Huber wins again. Decide whether the outliers are part of what
# you want to predict before choosing a loss or a score.
#
# A network does no better
# ------------------------
# :class:`~sklearn_synth.CorruptedTargetRegressor` contaminates whatever its estimator
# is trained on, so it works in any of scikit-learn's tools. A
# :class:`~sklearn_synth.TorchMLPRegressor` minimises squared error too, so it is
# lifted as the least-squares line is: flexibility is no defence.
from sklearn.model_selection import cross_val_score

from sklearn_synth import CorruptedTargetRegressor, TorchMLPRegressor

network = TorchMLPRegressor(random_state=0)
network_rmse = {}
for rate in [0, 0.08]:
    damage = ResponseContaminator(rate, shift=12, random_state=0)
    model = CorruptedTargetRegressor(network, damage)
    scores = cross_val_score(model, X, y, cv=3, scoring="neg_root_mean_squared_error")
    network_rmse[rate] = -scores.mean()
    print(f"network at rate {rate}: clean RMSE {network_rmse[rate]:.2f}")
