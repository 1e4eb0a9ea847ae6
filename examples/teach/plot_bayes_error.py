"""
=================================
How well could any model ever do?
=================================

Where classes overlap, some errors are nobody's fault. Their rate is the *Bayes error*.
For real data it is unknown; a generator's truth computes it.
"""

# %%
# The floor of four problems
# --------------------------
# The truth is a fitted classifier, a :class:`~sklearn_synth.ClassificationTruth`. Its
# ``bayes_error_`` comes from the distribution, not from the rows at hand. As a check,
# we count its mistakes on 100,000 fresh rows.
import pandas as pd

from sklearn_synth import make_gaussian_mixture, make_moons, make_spirals, make_xor

known = {"random_state": 42, "return_truth": True}
problems = {
    "XOR": make_xor(600, noise=0.05, **known),
    "Spirals": make_spirals(600, **known),
    "Moons": make_moons(600, noise=0.18, **known),
    "Gaussians": make_gaussian_mixture(600, means=[[-2, 0], [2, 0]], **known),
}
errors = pd.DataFrame(
    {
        name: {
            "Bayes error": truth.bayes_error_,
            "100,000 rows": 1 - truth.score(*truth.sample(100_000, random_state=0)),
            "600 rows": 1 - truth.score(X, y),
        }
        for name, (X, y, truth) in problems.items()
    }
).T
print(errors.round(5))

# %%
import matplotlib.pyplot as plt

from sklearn_synth import plot_dataset

fig, axes = plt.subplots(2, 2, figsize=(9.5, 7.4), layout="constrained")
for ax, (name, (X, y, truth)) in zip(axes.flat, problems.items(), strict=True):
    plot_dataset(X, y, truth, legend=name == "Spirals", ax=ax)
    ax.set_title(f"{name}\nBayes error {truth.bayes_error_:.1%}")
plt.show()

# %%
# The points on the wrong side of a dashed line are the unavoidable errors. The floor
# holds on average: on 600 rows the truth's own error can stray from it by a point or
# two, so a small test set cannot show how near a model is.
#
# Making problems equally hard
# ----------------------------
# The same ``noise`` means little on the moons and a lot on the circles. To compare
# shapes fairly, ask :func:`~sklearn_synth.calibrate_noise` for the noise that gives
# each the same Bayes error.
from sklearn_synth import calibrate_noise, make_circles

floors = []
fig, axes = plt.subplots(1, 3, figsize=(9, 3.6), layout="constrained")
generators = {"XOR": make_xor, "Circles": make_circles, "Moons": make_moons}
for ax, (name, generator) in zip(axes, generators.items(), strict=True):
    noise = calibrate_noise(generator, bayes_error=0.1)
    X, y, truth = generator(600, noise=noise, **known)
    floors.append(truth.bayes_error_)
    plot_dataset(X, y, truth, legend=False, ax=ax)
    ax.set_title(f"{name}\nnoise {noise:.3f}")
plt.show()
print("Bayes errors:", ", ".join(f"{floor:.3f}" for floor in floors))

# %%
# In each panel the best model gets one row in ten wrong. Whatever a real model loses
# beyond that, it loses to the shape.
