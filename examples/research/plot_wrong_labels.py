"""
=======================================
Which wrong labels can a detector find?
=======================================

A common way to clean a dataset is to flag each label that a cross-validated model finds
unlikely. On real data nobody knows which labels are wrong, so nobody knows how well
that works. Here we do.
"""

# %%
# A detector
# ----------
# It predicts nothing: it only has to be an estimator with ``fit``.
from sklearn.base import BaseEstimator
from sklearn.model_selection import cross_val_predict


class Detector(BaseEstimator):
    """Flag the labels that get a probability below `threshold` out of sample."""

    def __init__(self, model, threshold=0.3):
        self.model, self.threshold = model, threshold

    def fit(self, X, y):
        proba = cross_val_predict(self.model, X, y, cv=3, method="predict_proba")
        self.flagged_ = proba[range(len(y)), y] < self.threshold
        return self


# %%
# Three kinds of noise
# --------------------
# A metric sees the training labels both as damaged and as they were. A corruptor's name
# in the grid stands for the whole corruptor, and ``name__parameter`` for one setting.
import matplotlib.pyplot as plt
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score
from sklearn.neighbors import KNeighborsClassifier

from sklearn_synth import LabelFlipper, make_moons, run_study


def precision(run):
    return precision_score(run.y_train != run.clean.y_train, run.model.flagged_)


def recall(run):
    return recall_score(run.y_train != run.clean.y_train, run.model.flagged_)


study = run_study(
    {
        "15 neighbours": Detector(KNeighborsClassifier(15)),
        "logistic": Detector(LogisticRegression()),
    },
    make_moons,
    params={"n_samples": 1000, "noise": 0.2},
    corruptors={"flips": LabelFlipper(0.15)},
    apply_to="train",
    grid={"flips__mechanism": ["uniform", "instance", "boundary"]},
    metrics=[precision, recall],
    random_state=0,
)
print(study)

fig, axes = plt.subplots(1, 2, figsize=(10.5, 5.3), sharey=True, layout="constrained")
for measure, ax in zip(["precision", "recall"], axes, strict=True):
    study.plot(y=measure, legend=measure == "recall", ax=ax)
    ax.set(title="", xlabel="Kind of label noise", ylim=(0, 1))
plt.show()

# %%
# Precision is the share of flagged labels that are wrong, and recall the share of wrong
# labels that are flagged. Under uniform flips the neighbours find about 85%.
# When the chance of a flip varies with the features they miss over a third, and when
# flips gather at the boundary they miss most: there a wrong label has wrong neighbours.
# The logistic model, too rigid to learn those patches, then finds more of them.
#
# Precision stays high throughout, so someone who checks only the flagged rows would
# never notice. A detector that was tested on uniform flips has passed the easiest test.
