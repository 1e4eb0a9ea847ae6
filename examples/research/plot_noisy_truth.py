"""
==================================================
How well can any model score on noisy test labels?
==================================================

When the test labels are as noisy as the training labels, a low score need not mean a
poor model. :meth:`~sklearn_synth.ClassificationTruth.with_label_noise` gives the best
possible classifier of the *observed* labels, and with it the ceiling on every score.
"""

# %%
# Noise can move the best boundary
# --------------------------------
# We flip a fifth of the labels in two ways: evenly, and from class 1 only. Each panel
# shows a sample of the noisy problem with its own Bayes boundary, dashed, over a
# background that shows the best classes for clean labels.
import matplotlib.pyplot as plt
from sklearn.inspection import DecisionBoundaryDisplay

from sklearn_synth import make_moons, plot_dataset

X, y, truth = make_moons(1000, noise=0.3, random_state=0, return_truth=True)
truths = {
    "Clean": truth,
    "Both ways": truth.with_label_noise(0.2),
    "One way": truth.with_label_noise([[1.0, 0.0], [0.4, 0.6]]),
}
X_clean, y_clean = truth.sample(20_000, random_state=1)

grey = {"cmap": "Greys", "alpha": 0.12}
fig, axes = plt.subplots(1, 3, figsize=(11, 3.6), layout="constrained")
for (name, best), ax in zip(truths.items(), axes, strict=True):
    DecisionBoundaryDisplay.from_estimator(
        truth, X, grid_resolution=250, response_method="predict", ax=ax, **grey
    )
    plot_dataset(*best.sample(300, random_state=0), best, legend=False, ax=ax)
    ax.set(title=name, xlim=(-1.7, 2.7), ylim=(-1.6, 2.0))
    print(
        f"{name:9}  Bayes error {best.bayes_error_:.3f}, "
        f"error of that boundary on clean labels {1 - best.score(X_clean, y_clean):.3f}"
    )

# %%
# Even flips raise the Bayes error and leave the boundary where it was. One-way flips
# push the boundary into class 1, so even a perfect learner of those labels makes extra
# mistakes on the true ones.
#
# The ceiling
# -----------
# Now we flip the labels on both sides of each fold, and draw one minus the Bayes error
# over the scores.
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from sklearn_synth import LabelFlipper, robustness_curve

rates = [0, 0.1, 0.2, 0.3, 0.4]
curve = robustness_curve(
    {"SVC": SVC(), "nearest neighbour": KNeighborsClassifier(1)},
    X,
    y,
    corruptor=LabelFlipper(),
    param_range=rates,
    apply_to="both",
    random_state=0,
)
ceiling = [1 - truth.with_label_noise(rate).bayes_error_ for rate in rates]
print(curve)
print("ceiling:", ", ".join(f"{accuracy:.3f}" for accuracy in ceiling))

ax = curve.plot(legend=False)
ax.plot(rates, ceiling, "k--", label="best possible")
ax.legend()
plt.show()

# %%
# The SVC's score falls steeply, yet it stays within a few points of the dashed line:
# nearly all of its loss is due to the test labels, and no tuning would win it back. The
# nearest neighbour's gap to the line is its own fault. The ceiling holds in
# expectation, so a score on a finite test set can land a little above it.
