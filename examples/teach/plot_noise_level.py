"""
=====================================================
When a score falls with noise, is the model at fault?
=====================================================

Any classifier does worse on noisier data. The useful question is how much of the loss a
better one could avoid. :func:`~sklearn_synth.difficulty_curve` answers it by scoring
the generator's truth on the same test rows, under the name "Bayes".
"""

# sphinx_gallery_thumbnail_number = 2

# %%
# One change at a time
# --------------------
# If every noise level came with new points, a change of score could be due to the level
# or to the points. With one seed the samples are *paired*: the clean points, their
# labels and the random draw stay, and only the parameter moves.
#
# The noise of :func:`~sklearn_synth.make_moons` blurs the classes. The ``factor`` of
# :func:`~sklearn_synth.make_circles` brings them closer and leaves the noise alone.
import matplotlib.pyplot as plt

from sklearn_synth import make_circles, make_moons, plot_dataset

moons = {
    noise: make_moons(400, noise=noise, random_state=42) for noise in (0, 0.15, 0.35)
}
circles = {
    factor: make_circles(400, factor=factor, noise=0.06, random_state=42)
    for factor in (0.2, 0.55, 0.9)
}

fig, axes = plt.subplots(
    2, 3, figsize=(9, 6), sharex="row", sharey="row", layout="constrained"
)
for row, name, samples in zip(axes, ("Noise", "Factor"), (moons, circles), strict=True):
    for ax, (level, (X, y)) in zip(row, samples.items(), strict=True):
        plot_dataset(X, y, legend=False, ax=ax)
        ax.scatter(*X[1:5].T, s=130, facecolor="none", edgecolor="C3", lw=2, zorder=5)
        ax.set_title(f"{name} {level}")
plt.show()

# %%
# The rings mark the same four rows in the three panels side by side. On the moons each
# moves along its own straight path as the noise grows. On the circles, those of the
# outer class do not move at all.
#
# At noise :math:`s` the data is :math:`X(s) = X(0) + s Z`, with one :math:`Z` for all
# levels. So the draw recovered from one level must be that of any other.
import numpy as np

clean, labels = moons[0]
draws = [(moons[noise][0] - clean) / noise for noise in (0.15, 0.35)]
print("Moons, same labels:", all((y == labels).all() for _, y in moons.values()))
print("Moons, same draw:", np.allclose(*draws))

offsets = [
    X - make_circles(400, factor=factor, noise=0, random_state=42)[0]
    for factor, (X, _) in circles.items()
]
print("Circles, same draw:", np.allclose(offsets, offsets[0]))

# %%
# Three noise levels, five seeds
# ------------------------------
# Each run has 800 rows of moons, of which 30% are for the test. The study pairs its
# samples in the same way, so the levels differ by their noise alone.
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sklearn_synth import difficulty_curve, make_pipeline

models = {
    "SVC": make_pipeline(StandardScaler(), SVC(C=10)),
    "unpruned tree": DecisionTreeClassifier(),
}
design = {
    "param_name": "noise",
    "param_range": [0, 0.15, 0.35],
    "generator_params": {"n_samples": 560},
    "n_repeats": 5,
    "random_state": 42,
}
curve = difficulty_curve(models, make_moons, n_test=240, **design)
print(curve)
curve.plot()
plt.show()

# %%
# The dashed line is the ceiling, and it falls too. The SVC follows it closely: nearly
# all that it loses is lost to the overlap of the classes. The tree falls further,
# because it fits the noise.
#
# The avoidable part
# ------------------
# The bands overlap partly because some test samples are harder for every model.
# :meth:`~sklearn_synth.Curve.compare` removes that, by taking differences within each
# run, and gives a 95% interval for their mean. Test rows cost nothing here, so for a
# narrow interval we take 5,000.
precise = difficulty_curve(models, make_moons, n_test=5000, **design)
for name in models:
    print(f"Bayes minus {name}", precise.compare("Bayes", name).round(3), sep="\n")

# %%
# At the highest noise, tuning the SVC could win about one point of accuracy. Replacing
# the tree could win several.
