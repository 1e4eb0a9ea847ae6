"""
================================================
Does label noise change the best hyperparameter?
================================================

Corruptors are scikit-learn estimators, so they can be steps of a pipeline and their
rates can be axes of a grid. We use that to ask how many neighbours a classifier should
consult as its training labels get worse.
"""

# %%
# A pipeline that damages its own data
# ------------------------------------
# A corruptor of features is a transformer, and fits in any pipeline. One of the target
# needs :func:`sklearn_synth.make_pipeline`, which passes the changed labels on to the
# later steps. It acts when fitting only, so the scores below are on clean labels.
from sklearn.neighbors import KNeighborsClassifier

from sklearn_synth import GaussianNoise, LabelFlipper, make_moons, make_pipeline

X, y = make_moons(600, noise=0.15, random_state=0)
pipeline = make_pipeline(
    GaussianNoise(0.1, apply_to="both", random_state=0),
    LabelFlipper(random_state=0),
    KNeighborsClassifier(),
)

# %%
# One search for each rate
# ------------------------
# The rate is a condition to study and not a setting to tune: the "best" rate of a joint
# search is zero, or another by luck. So we set ``refit=False``, ignore ``best_params_``
# and read the whole table.
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.model_selection import GridSearchCV

grid = {
    "labelflipper__rate": [0, 0.15, 0.3, 0.4],
    "kneighborsclassifier__n_neighbors": [1, 3, 9, 27, 81, 243],
}
search = GridSearchCV(pipeline, grid, refit=False, error_score="raise").fit(X, y)
accuracy = pd.DataFrame(search.cv_results_).pivot(
    index="param_kneighborsclassifier__n_neighbors",
    columns="param_labelflipper__rate",
    values="mean_test_score",
)
accuracy = accuracy.rename_axis(index="neighbours", columns="flip rate")
print(accuracy.round(3))

fig, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
ax.set_prop_cycle(color=plt.cm.viridis([0.25, 0.45, 0.65, 0.85]))
ax.semilogx(accuracy, "o-", label=[f"{rate:.0%}" for rate in accuracy])
ax.set(xlabel="Number of neighbours", ylabel="Accuracy on clean labels")
fig.legend(title="Labels flipped", loc="outside right center", frameon=False)
ax.set_xticks(accuracy.index, accuracy.index)
ax.minorticks_off()
plt.show()

# %%
# With clean labels one neighbour does as well as 27. The more labels are wrong, the
# more neighbours it takes to outvote them, until the neighbourhood grows so wide that
# it blurs the moons. A value tuned on clean labels can be a poor one for noisy labels.
#
# With scikit-learn's own pipeline
# --------------------------------
# :class:`sklearn.pipeline.Pipeline` hands every step the original labels. A flipper
# there would have no effect, so it is refused.
from sklearn.pipeline import make_pipeline as make_sklearn_pipeline

try:
    make_sklearn_pipeline(LabelFlipper(), KNeighborsClassifier()).fit(X, y)
except TypeError as error:
    print(error)

# %%
# Wrap the pipeline in :class:`~sklearn_synth.CorruptedTargetClassifier` instead. With
# the same seeds it gives the very scores of the grid.
from sklearn.model_selection import cross_val_score

from sklearn_synth import CorruptedTargetClassifier

wrapped = CorruptedTargetClassifier(
    make_sklearn_pipeline(GaussianNoise(0.1, random_state=0), KNeighborsClassifier(9)),
    LabelFlipper(0.3, random_state=0),
)
wrapped_accuracy = cross_val_score(wrapped, X, y).mean()
print(f"Wrapped: {wrapped_accuracy:.3f}, in the grid: {accuracy.loc[9, 0.3]:.3f}")
