"""
=================================
Which gaps can an imputer repair?
=================================

Real data never shows what its gaps hide. When we make the gaps ourselves, we can hold
each imputed value against the true one, under each of the three classic mechanisms:

- **MCAR**, missing completely at random: the chance of a gap depends on nothing.
- **MAR**, missing at random: it depends on other columns, which are observed.
- **MNAR**, missing not at random: it depends on the hidden value itself.
"""

# %%
# The same share of gaps, three ways
# ----------------------------------
# Age and income correlate at 0.7, both in standard units. Each masker hides 30% of the
# incomes; a cross marks the true place of such a row.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from sklearn_synth import MARMasker, MCARMasker, MNARMasker, plot_corruption

rng = np.random.default_rng(0)
values = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], size=1000)
X = pd.DataFrame(values, columns=["age", "income"])

maskers = {
    "MCAR": MCARMasker(0.3, columns=["income"], random_state=0),
    "MAR": MARMasker(0.3, columns=["income"], depends_on=["age"], random_state=0),
    "MNAR": MNARMasker(0.3, columns=["income"], random_state=0),
}

fig, axes = plt.subplots(1, 3, figsize=(10.5, 3.6), layout="constrained")
for (mechanism, masker), ax in zip(maskers.items(), axes, strict=True):
    plot_corruption(masker, X, legend=False, ax=ax)
    ax.set_title(mechanism)

# %%
# MAR takes its rows from the right and MNAR from the top. Since the columns correlate,
# both remove more high incomes than low ones.
#
# Imputed against true values
# ---------------------------
# We draw ten masks of each kind, and measure the imputers on the hidden cells only.
# The bias is the mean of the imputed minus the true value.
from sklearn.base import clone
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer

imputers = {
    "column mean": SimpleImputer(),
    "10 neighbours": KNNImputer(n_neighbors=10),
    "regression": IterativeImputer(random_state=0),
}

records = []
for mechanism, masker in maskers.items():
    for seed in range(10):
        X_gaps = clone(masker).set_params(random_state=seed).fit_transform(X)
        hidden = X_gaps.isna().to_numpy()
        for name, imputer in imputers.items():
            errors = (imputer.fit_transform(X_gaps) - values)[hidden]
            records.append((mechanism, name, errors.mean(), np.mean(errors**2) ** 0.5))

results = pd.DataFrame(records, columns=["mechanism", "imputer", "bias", "RMSE"])
groups = results.groupby(["mechanism", "imputer"], sort=False)
means, deviations = groups.mean(), groups.std()
print(means.round(2))

order = results["mechanism"].unique(), results["imputer"].unique()
fig, axes = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
for measure, ax in zip(["bias", "RMSE"], axes, strict=True):
    heights = means[measure].unstack().loc[order]
    errors = deviations[measure].unstack().loc[order]
    heights.plot.bar(yerr=errors, rot=0, legend=False, ax=ax)
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set(xlabel="", ylabel=f"{measure} on the hidden incomes")
axes[0].legend(loc="lower left")
plt.show()

# %%
# A bar below zero on the left means that the imputed incomes are too low; a whisker is
# one standard deviation over the masks.
#
# - Under MCAR no imputer is biased, though those that use age are more precise.
# - Under MAR the column mean is far too low. Age explains who is missing, so the
#   imputers that use it remove nearly all of the bias.
# - Under MNAR all three are too low. At any age the incomes that remain are the lower
#   ones, and nothing in the observed table says so.
#
# An imputer that was tested on MCAR gaps alone has not been tested for bias.
