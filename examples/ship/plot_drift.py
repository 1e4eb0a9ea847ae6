"""
==========================================================
How much history should a model keep when the world moves?
==========================================================

:func:`~sklearn_synth.make_drift` gives rows in time order from problems that take over
from each other. Its truth is exact at every time, so we can see what a change costs a
model, and how soon it recovers.
"""

# sphinx_gallery_thumbnail_number = 2

# %%
# One concept, then another
# -------------------------
# Halfway through, the moons turn so far that the classes nearly trade places.
import matplotlib.pyplot as plt

from sklearn_synth import RandomRotation, make_drift, make_moons, plot_dataset

*_, before = make_moons(noise=0.25, return_truth=True)
after = before.after(RandomRotation(random_state=0))
X, y, truth = make_drift(
    2000, concepts=[before, after], random_state=0, return_truth=True
)
_ = plot_dataset(X, y, truth)

# %%
# Three policies
# --------------
# Every 100 rows, each policy predicts the next 100. Column 0 is the time, which the
# truth needs and the models do not get. The excess error is a model's expected error
# less the truth's on those rows.
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.neighbors import KNeighborsClassifier

from sklearn_synth import make_pipeline

without_time = make_column_transformer(("passthrough", [1, 2]))
model = make_pipeline(without_time, KNeighborsClassifier(15))


def excess_errors(now):
    histories = {
        "never refit": slice(0, 300),
        "refit on all rows": slice(0, now),
        "refit on the last 200": slice(now - 200, now),
    }
    return {
        policy: truth.excess_risk(model.fit(X[rows], y[rows]), X=X[now : now + 100])
        for policy, rows in histories.items()
    }


excess = pd.DataFrame({now: excess_errors(now) for now in range(300, 2000, 100)}).T
print(excess.loc[[900, 1000, 1200, 1900]].rename_axis("time").round(3))

fig, ax = plt.subplots(figsize=(8.5, 4.4), layout="constrained")
excess.plot(style=["o-", "s-", "^-"], legend=False, ax=ax)
ax.set(xlabel="Time", ylabel="Excess error")
fig.legend(loc="outside right center", frameon=False)
plt.show()

# %%
# Before the change, all policies are within a few points of the best possible model,
# and the change hits them all. The short window has recovered 200 rows later. The model
# that keeps everything is still held back at the end, since old rows outvote new ones
# until there are as many of each.
