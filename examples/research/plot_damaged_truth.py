"""
=================================================
How well can any model do on data that is broken?
=================================================

Damage lowers the best possible score, and may change the best possible model. So a low
score on damaged rows need not mean a poor model.
:meth:`~sklearn_synth.ClassificationTruth.after` gives the truth of the damaged problem,
and with it the ceiling on every score.
"""

# %%
# Damage can move the best boundary
# ---------------------------------
# Each panel shows a sample of a damaged problem and, dashed, its own Bayes boundary.
# The regions and the solid line belong to the best model for clean rows.
import matplotlib.pyplot as plt

from sklearn_synth import (
    GaussianNoise,
    LabelFlipper,
    LabelShift,
    make_moons,
    plot_boundaries,
)

X, y, truth = make_moons(1000, noise=0.3, random_state=0, return_truth=True)
truths = {
    "Flips both ways": truth.after(LabelFlipper(0.2)),
    "Flips one way": truth.after(LabelFlipper(transition_matrix=[[1, 0], [0.4, 0.6]])),
    "Noisy features": truth.after(GaussianNoise(0.5)),
    "A class grown rare": truth.after(LabelShift([0.9, 0.1])),
}

fig, axes = plt.subplots(2, 2, figsize=(10, 6.4), layout="constrained")
for (name, best), ax in zip(truths.items(), axes.flat, strict=True):
    rows = best.sample(250, random_state=0)
    plot_boundaries({name: truth}, *rows, best, legend=ax is axes[0, 1], ax=ax)
    print(
        f"{name:<18} Bayes error {best.bayes_error_:.3f}; "
        f"the clean boundary adds {best.excess_risk(truth):.3f}"
    )
plt.show()

# %%
# Even flips raise the Bayes error and leave the boundary where it was. One-way flips
# push it into class 1, so even a perfect learner of those labels makes extra mistakes
# on the true ones. Noise straightens it, and a rare class loses ground to the other.
#
# The ceiling in a study
# ----------------------
# Now we flip the labels on both sides of each fold. A truth among the models becomes,
# at each rate, the truth after that damage.
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from sklearn_synth import robustness_curve

curve = robustness_curve(
    {"SVC": SVC(), "nearest neighbour": KNeighborsClassifier(1), "Bayes": truth},
    X,
    y,
    corruptor=LabelFlipper(),
    param_range=[0, 0.1, 0.2, 0.3, 0.4],
    apply_to="both",
    n_repeats=1,
    random_state=0,
)
print(curve)
curve.plot()
plt.show()

# %%
# The SVC's score falls steeply, yet it stays within a few points of the dashed line:
# nearly all of its loss is due to the test labels, and no tuning would win it back. The
# nearest neighbour's gap to the line is its own fault. The ceiling holds in
# expectation, so a score on a finite test set can land a little above it.
