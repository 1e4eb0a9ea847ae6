"""
=================================
Which gaps can an imputer repair?
=================================

Real data never shows what its gaps hide. When we make the gaps ourselves, we can hold
each imputed value against the true one, and each score against the best possible. There
are three classic mechanisms:

- **MCAR**, missing completely at random: the chance of a gap depends on nothing.
- **MAR**, missing at random: it depends on other columns, which are observed.
- **MNAR**, missing not at random: it depends on the hidden value itself.
"""

# sphinx_gallery_thumbnail_number = 2

# %%
# Remove a tenth of the cells
# ---------------------------
# :class:`~sklearn_synth.MCARMasker` tosses a coin for each cell, so the share that goes
# missing is near its rate and not exactly on it. Only a third of these rows stay
# complete, which makes dropping the others a costly remedy.
import numpy as np

from sklearn_synth import MCARMasker, make_classification

X, y = make_classification(
    800, 10, n_informative=4, n_redundant=4, n_clusters_per_class=1, random_state=42
)
masker = MCARMasker(0.1, random_state=42)
X_gaps = masker.fit_transform(X)
mask = masker.get_mask(X)

print(f"Share of cells missing: {np.isnan(X_gaps).mean():.3f}")
print(f"Other cells changed: {np.sum(X_gaps[~mask] != X[~mask])}")
print(f"Share of rows still complete: {np.mean(~mask.any(axis=1)):.2f}")

# %%
# The same share of gaps, three ways
# ----------------------------------
# In a table of four correlated columns, feature 0 is always observed. MAR takes its
# rows from the right, where that feature is high, and MNAR from the top.
import matplotlib.pyplot as plt

from sklearn_synth import MARMasker, MNARMasker, make_tabular, plot_corruption

problem = {"features": 4, "correlation": 0.5, "signal": "linear", "n_informative": 4}
gaps = {"rate": 0.3, "columns": [1, 2, 3], "random_state": 0}
maskers = {
    "MCAR": MCARMasker(**gaps),
    "MAR": MARMasker(depends_on=[0], strength=4, **gaps),
    "MNAR": MNARMasker(strength=4, **gaps),
}

table, _ = make_tabular(400, **problem, random_state=0)
fig, axes = plt.subplots(1, 3, figsize=(11, 3.6), layout="constrained")
for (name, masker), ax in zip(maskers.items(), axes, strict=True):
    plot_corruption(masker, table, features=[0, 1], legend=name == "MNAR", ax=ax)
    ax.set_title(name)

# %%
# Imputation error, and the ceiling
# ---------------------------------
# An imputer learns from data, so it belongs in the pipeline. The metric compares what
# it fills in with the clean test rows. "Bayes" is the best model for rows with those
# gaps.
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression

from sklearn_synth import make_pipeline, run_study

imputers = {
    "mean": SimpleImputer(),
    "20 neighbours": KNNImputer(n_neighbors=20),
    "mean, gaps flagged": SimpleImputer(add_indicator=True),
}


def imputation_error(run):
    filled = run.model[0].transform(run.X_test)[:, :4]
    errors = (filled - run.clean.X_test)[np.isnan(run.X_test)]
    return np.sqrt(np.mean(errors**2))


study = run_study(
    {
        name: make_pipeline(step, LogisticRegression())
        for name, step in imputers.items()
    },
    make_tabular,
    params=problem | {"n_samples": 500},
    corruptors={"gaps": MCARMasker()},
    apply_to="both",
    grid={"gaps": maskers, "gaps__rate": [0.1, 0.3, 0.5]},
    metrics=[imputation_error],
    scoring="accuracy",
    n_repeats=5,
    n_test=1000,
    random_state=0,
)
print(study)

fig, axes = plt.subplots(2, 3, figsize=(11, 6), sharey="row", layout="constrained")
study.plot("gaps__rate", "imputation_error", "gaps", legend=False, ax=axes[0])
study.plot("gaps__rate", "accuracy", "gaps", ax=axes[1])
plt.show()

# %%
# At the top, the two mean imputers fill in the same values. Under MAR these are further
# off than under MCAR, but feature 0 explains which rows are hit, so the neighbours
# repair most of that. Under MNAR every imputer is far off: the values that remain are
# the low ones, and nothing in the table says so.
#
# Below, better imputations buy almost no accuracy under MCAR and MAR, where all three
# pipelines are at the ceiling. Under MNAR the ceiling hardly falls, because a gap says
# that the value was high. Only the pipeline that flags its gaps can use that, and it
# wins with the worst imputations.
