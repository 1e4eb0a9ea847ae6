"""
================================================
Can correlations tell which features are of use?
================================================

:func:`~sklearn.datasets.make_classification` gives each column a role. *Informative*
columns carry the class, *redundant* ones are linear combinations of those, *repeated*
ones are copies, and the rest is noise. Since we know the roles, we can see how much of
them a correlation matrix reveals.
"""

# %%
# Ten columns with known roles
# ----------------------------
# Without shuffling, the columns come in the order of their roles.
import pandas as pd
from sklearn.datasets import make_classification

X, y = make_classification(
    1000,
    n_features=10,
    n_informative=3,
    n_redundant=2,
    n_repeated=1,
    shuffle=False,
    random_state=42,
)
roles = {"informative": 3, "redundant": 2, "repeated": 1, "noise": 4}
X = pd.DataFrame(X, columns=[f"{r} {i}" for r, n in roles.items() for i in range(n)])

correlations = X.assign(y=y).corr()
others = correlations["repeated 0"].drop("repeated 0")
print(f"'repeated 0' correlates at {others.max():.3f} with {others.idxmax()!r}")

# %%
import matplotlib.pyplot as plt

fig, ax = plt.subplots(figsize=(6.6, 5.4), layout="compressed")
image = ax.imshow(correlations, cmap="RdBu_r", vmin=-1, vmax=1)
ax.set_xticks(range(11), correlations, rotation=45, ha="right", rotation_mode="anchor")
ax.set_yticks(range(11), correlations)
fig.colorbar(image, label="Correlation")
plt.show()

# %%
# The copy shows as a cell off the diagonal that is as dark as the diagonal, and the
# noise as empty rows. But nothing separates the informative columns from their
# combinations. Nor does the last row settle it: the redundant columns correlate more
# strongly with ``y`` than two of the informative ones do.
#
# What a model gets from each group
# ---------------------------------
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sklearn_synth import make_pipeline

model = make_pipeline(StandardScaler(), SVC())
folds = StratifiedKFold(shuffle=True, random_state=42)
groups = {
    "informative": X.filter(like="informative"),
    "all but noise": X.iloc[:, :6],
    "all": X,
    "noise": X.filter(like="noise"),
}
accuracy = pd.Series(
    {
        name: cross_val_score(model, columns, y, cv=folds).mean()
        for name, columns in groups.items()
    }
)
print(accuracy.round(3).to_string())

# %%
# The three informative columns hold all there is to learn. Their combinations and the
# copy add nothing, and the noise costs a little. To append such columns to data of your
# own, use :class:`~sklearn_synth.DistractorFeatures`.
