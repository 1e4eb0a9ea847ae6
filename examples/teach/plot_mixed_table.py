"""
======================================================
Does my pipeline recover the effects in a mixed table?
======================================================

:func:`~sklearn_synth.make_mixed_table` makes a frame of categories and numbers, in
which each level and each slope adds a stated amount to the log-odds. That makes it a
test for encoders and models alike.
"""

# %%
# The table
# ---------
from sklearn_synth import make_mixed_table

X, y, truth = make_mixed_table(
    600,
    categorical={
        # level: (frequency, effect)
        "channel": {"web": (0.5, 0.5), "store": (0.3, -0.3), "phone": (0.2, 0)},
        "segment": {"new": (0.6, 0), "returning": (0.4, 0.7)},
    },
    numeric={"intensity": 0.8},
    intercept=-1,
    random_state=81,
    return_truth=True,
)
table = X.assign(y=y, probability=truth.predict_proba(X)[:, 1])
print(table.head())

# %%
# Observed rates against true ones
# --------------------------------
channels = table.groupby("channel", observed=True).agg(
    rows=("y", "size"), rate=("y", "mean"), probability=("probability", "mean")
)
print(channels.round(3))

# %%
# The store and the phone have the same observed rate, although the phone's rows truly
# have the higher probability. A hundred rows or so are too few to show it.
#
# Estimated effects against true ones
# -----------------------------------
# We drop the level of each column whose effect is zero, so that the coefficients of a
# logistic regression estimate the effects themselves; its default penalty is slight on
# so many rows. Then we fit it to 30 fresh tables of each of two sizes.
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder

from sklearn_synth import make_pipeline

encoder = make_column_transformer(
    (OneHotEncoder(drop=["phone", "new"]), ["channel", "segment"]),
    remainder="passthrough",
    verbose_feature_names_out=False,
)
model = make_pipeline(encoder, LogisticRegression())


def estimate(n_samples, seed):
    model.fit(*truth.sample(n_samples, random_state=seed))
    return pd.Series(model[-1].coef_[0], model[:-1].get_feature_names_out())


effects = pd.Series(
    {
        "channel_web": 0.5,
        "channel_store": -0.3,
        "segment_returning": 0.7,
        "intensity": 0.8,
    }
)
estimates = {
    n_samples: pd.DataFrame(estimate(n_samples, seed) for seed in range(30))
    for n_samples in (600, 10_000)
}

# %%
import matplotlib.pyplot as plt

fig, ax = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
places = np.arange(len(effects))
for shift, (n_samples, fits) in zip((-0.15, 0.15), estimates.items(), strict=True):
    heights = np.tile(places + shift, len(fits))
    label = f"{n_samples:,} rows"
    ax.scatter(fits[effects.index], heights, s=18, alpha=0.6, label=label)
ax.vlines(
    effects,
    places - 0.35,
    places + 0.35,
    color=plt.rcParams["text.color"],
    label="True effect",
)
ax.set_yticks(places, effects.index.str.replace("_", ": "))
ax.invert_yaxis()
ax.set_xlabel("Effect on the log-odds")
fig.legend(loc="outside right center", frameon=False)
plt.show()

# %%
# Each dot is one table's estimate. The dots centre on the upright marks, so the
# pipeline is sound. But 600 rows leave the effect of a level so uncertain that the
# store's sometimes has the wrong sign.
