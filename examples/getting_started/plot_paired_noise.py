"""
=======================================
How do I change one thing and no other?
=======================================

If every noise level came with new points, a change of score could be due to the level
or to the points. With one seed the samples are *paired*: the clean points, their labels
and the random draw stay, and only the parameter moves.
"""

# %%
# Two ways to make classes overlap
# --------------------------------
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
for row, name, samples in zip(axes, ("noise", "factor"), (moons, circles), strict=True):
    for ax, (level, (X, y)) in zip(row, samples.items(), strict=True):
        plot_dataset(X, y, legend=False, ax=ax)
        ax.scatter(*X[1:5].T, s=130, facecolor="none", edgecolor="black", zorder=5)
        ax.set_title(f"{name} = {level}")
plt.show()

# %%
# The rings mark the same four rows in the three panels side by side. On the moons each
# moves along its own straight path as the noise grows. On the circles, those of the
# outer class do not move at all.
#
# Checking the pairing
# --------------------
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
# :func:`~sklearn_synth.difficulty_curve` pairs its samples in this way; see
# :ref:`sphx_glr_auto_examples_classification_plot_noise_level.py`.
