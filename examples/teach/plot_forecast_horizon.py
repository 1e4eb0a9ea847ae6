"""
=====================================================
Does the best one-step forecast also win a day ahead?
=====================================================

Three simple forecasts compete on an hourly series whose level jumps after the training
period. We rank them one step ahead, and then further and further out.
"""

# sphinx_gallery_thumbnail_number = 2

# %%
# Split by time
# -------------
# With ``shuffle=False``, :func:`~sklearn_synth.train_validation_test_split` trains on
# the times before 288, validates on those before 384 and tests on the rest. The jump at
# 336 falls in the middle of the validation period.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error

from sklearn_synth import make_time_series, train_validation_test_split

rho = 0.6
X, y, truth = make_time_series(
    480, rho=rho, level_shifts={336: 1.4}, random_state=61, return_truth=True
)
time = np.arange(len(y))
train, validation, test = train_validation_test_split(time, shuffle=False)

# %%
# One step ahead
# --------------
# A forecast of time ``t`` at horizon ``h`` may use the observations up to ``t - h``.
# Persistence repeats the latest of them, and "lag 24" the same hour of the day before.
# The third forecast is a trend with one harmonic, fitted once on the training period.
angle = 2 * np.pi * time / 24
features = np.column_stack([time, np.sin(angle), np.cos(angle)])
regression = LinearRegression().fit(features[train], y[train])


def forecast(times, horizon):
    """Return each method's forecasts of the times, from 1 to 24 steps before."""
    return {
        "persistence": y[times - horizon],
        "lag 24": y[times - 24],
        "trend and harmonic": regression.predict(features[times]),
    }


def rmse(times, horizon):
    forecasts = pd.DataFrame(forecast(times, horizon))
    return forecasts.apply(lambda column: root_mean_squared_error(y[times], column))


one_step = rmse(validation, horizon=1)
winner = one_step.idxmin()
print(f"Validation RMSE\n{one_step.round(3).to_string()}\n")
print(f"Test RMSE of {winner}: {rmse(test, horizon=1)[winner]:.3f}")

fig, ax = plt.subplots(figsize=(10, 3.8), layout="constrained")
ax.plot(validation, y[validation], ".", color="0.5", label="observed")
for name, values in forecast(validation, horizon=1).items():
    ax.plot(validation, values, label=name)
ax.axvline(336, color="0.5", linestyle=":", label="jump")
ax.set(
    title="One-step forecasts of the validation period", xlabel="Time", ylabel="Target"
)
_ = ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)

# %%
# Until the jump the regression follows the series well, and afterwards it is too low
# for good. Lag 24 is wrong for one day. Persistence is wrong for one step, and wins.
#
# Up to 24 steps ahead
# --------------------
# For reference we add the best possible forecast. It knows the true mean, jump
# included, and expects the last error that it saw to fade by ``rho`` at each step.
horizons = range(1, 25)
by_horizon = pd.DataFrame({h: rmse(validation, h) for h in horizons}).T

mean, error = truth.predict(X), truth.components_["error"].to_numpy()
by_horizon["best possible"] = [
    root_mean_squared_error(
        y[validation], mean[validation] + rho**h * error[validation - h]
    )
    for h in horizons
]
print(by_horizon.loc[[1, 6, 12, 24]].rename_axis("horizon").round(3))

fig, ax = plt.subplots(figsize=(8, 4.2), layout="constrained")
colors = ["C0", "C1", "C2", plt.rcParams["text.color"]]
by_horizon.plot(
    style=["o-", "-", "-", "--"], color=colors, xticks=[1, 6, 12, 18, 24], ax=ax
)
ax.set(xlabel="Horizon, in steps", ylabel="Validation RMSE", ylim=(0, None))
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
plt.show()

# %%
# Persistence owes its win to the horizon. Within a few steps it is the worst of the
# three, and half a day ahead it predicts a crest for every trough. At 24 steps it *is*
# lag 24, with more than twice its one-step error. The other two never use the latest
# hours, so their lines are flat. Validate at the horizon at which the forecast will be
# used.
