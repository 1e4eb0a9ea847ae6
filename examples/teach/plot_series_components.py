"""
=========================
What is a series made of?
=========================

:func:`~sklearn_synth.make_time_series` adds up a trend, a season, lasting jumps and an
error that remembers its past. Its truth keeps the four parts, so each can be seen, and
changed, on its own.
"""

# %%
# The four parts
# --------------
# Think of twenty days of hourly readings, from a sensor whose level jumps by 1.4 after
# two weeks.
import matplotlib.pyplot as plt
import numpy as np

from sklearn_synth import make_time_series, plot_dataset

X, y, truth = make_time_series(
    480, level_shifts={336: 1.4}, random_state=61, return_truth=True
)
print("First values:", ", ".join(f"{value:.6f}" for value in y[:3]))
print(truth.components_.loc[334:337].round(3))
_ = plot_dataset(X, y, truth)

# %%
# The four lower panels add up to the top one. Mind their scales: the jump is as large
# as the trend's rise over the whole series.
#
# The same spread, with and without memory
# ----------------------------------------
# Each error is ``rho`` times the previous one, plus a fresh innovation. ``noise`` is
# the standard deviation of the innovations, so raising ``rho`` alone would also make
# the errors larger. To change their memory and nothing else, we shrink ``noise`` by
# ``sqrt(1 - rho**2)``.
spread = 0.25
errors = {}

fig, axes = plt.subplots(
    2, 2, figsize=(10, 5), width_ratios=[3, 1], sharey=True, layout="constrained"
)
for rho, (ax_time, ax_lag) in zip([0, 0.8], axes, strict=True):
    *_, variant = make_time_series(
        480,
        rho=rho,
        noise=spread * np.sqrt(1 - rho**2),
        random_state=61,
        return_truth=True,
    )
    error = errors[rho] = variant.components_["error"]
    print(
        f"rho = {rho:.1f}: true spread {np.sqrt(variant.bayes_error_):.3f}, "
        f"in this sample {error.std():.3f}; lag-1 correlation {error.autocorr():.2f}"
    )
    ax_time.plot(error, linewidth=1)
    ax_time.set(title=f"Autocorrelation {rho}", xlabel="Time", ylabel="Error")
    ax_lag.scatter(error.shift(), error, s=6, alpha=0.6)
    ax_lag.set(xlabel="Previous error", xlim=(-0.9, 0.9), ylim=(-0.9, 0.9))
plt.show()

# %%
# Both errors fill the same band. The upper one crosses zero at random; the lower one
# stays on one side for many steps, in swings that are easily taken for a signal. On the
# right, the tilt of the cloud is what a forecast can exploit: the last error says much
# about the next. It is also why neighbouring rows must not be dealt at random into
# training and test sets.
