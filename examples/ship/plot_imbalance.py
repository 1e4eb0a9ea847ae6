"""
========================================
What should I do when one class is rare?
========================================

When 95% of the rows are negative, a model that never says "positive" is 95% accurate.
We first use a score that sees through that, and then choose a decision threshold from
what each kind of error costs.
"""

# %%
# Weighting the rare class
# ------------------------
# Balanced accuracy is the mean of the two classes' recalls. It gives the majority guess
# 0.5, however rare the other class is.
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.preprocessing import StandardScaler

from sklearn_synth import compare_models, make_pipeline

X, y = make_classification(
    1800,
    2,
    n_informative=2,
    n_redundant=0,
    n_clusters_per_class=1,
    weights=[0.95, 0.05],
    flip_y=0,
    random_state=13,
)
models = {
    "majority": DummyClassifier(),
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "weighted": make_pipeline(
        StandardScaler(), LogisticRegression(class_weight="balanced")
    ),
}
result = compare_models(models, X, y, scoring="balanced_accuracy", random_state=42)
print(result)

train, validation, test = result.split
predicted = result.best_estimator.predict(X[test])
_, false_alarms, missed, found = confusion_matrix(y[test], predicted).ravel()
print(f"On test: {found} found, {missed} missed, {false_alarms} false alarms")

# %%
import matplotlib.pyplot as plt

from sklearn_synth import plot_boundaries

plot_boundaries(result.estimators, X[train], y[train])
plt.show()

# %%
# The weights push the boundary into the large class. The model now finds every rare
# test row, and pays with more false alarms than finds. Whether that is a good trade is
# not in the data.
#
# A threshold from stated costs
# -----------------------------
# Say that a miss costs 10 and a false alarm 1. We keep the unweighted model as it was
# fitted, and let :class:`~sklearn.model_selection.TunedThresholdClassifierCV` find the
# cheapest threshold on the validation rows.
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV

MISS, FALSE_ALARM = 10, 1


def cost(y_true, y_pred):
    return (confusion_matrix(y_true, y_pred) * [[0, FALSE_ALARM], [MISS, 0]]).sum()


tuned = TunedThresholdClassifierCV(
    result.estimators["logistic"],
    scoring=make_scorer(cost, greater_is_better=False),
    cv="prefit",
    refit=False,
    store_cv_results=True,
).fit(X[validation], y[validation])
break_even = FALSE_ALARM / (FALSE_ALARM + MISS)
print(f"Chosen threshold {tuned.best_threshold_:.3f}, break-even {break_even:.3f}")

fig, ax = plt.subplots(figsize=(8, 4.2), layout="constrained")
ax.plot(tuned.cv_results_["thresholds"], -tuned.cv_results_["scores"])
ax.plot(tuned.best_threshold_, -tuned.best_score_, "o", label="Chosen")
ax.axvline(
    break_even,
    color=plt.rcParams["text.color"],
    linestyle="--",
    label="Break-even, 1 / 11",
)
ax.axvline(0.5, color="grey", linestyle=":", label="Default")
ax.set(xlabel="Threshold for class 1", ylabel="Validation cost")
ax.set_ylim(bottom=0)
fig.legend(loc="outside right center", frameon=False)
plt.show()

# %%
# To the left of the minimum false alarms pile up, and to its right misses. With exact
# probabilities the best threshold would be the break-even point of the two costs. The
# curve is jagged because it rests on 18 positive rows, so the choice is a rough one.
#
# The threshold is now fixed, and the test rows can say what it saved.
costs = {
    name: cost(y[test], model.predict(X[test]))
    for name, model in {
        "default": result.estimators["logistic"],
        "tuned": tuned,
    }.items()
}
print(f"Test cost: {costs['default']} at 0.5, {costs['tuned']} at the chosen threshold")
