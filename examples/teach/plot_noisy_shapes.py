"""
=========================================
How much pixel noise can a shape survive?
=========================================

:func:`~sklearn_synth.make_shapes` draws bars and rings of random position and
thickness. With one seed the geometry is the same at every noise level, so any change in
a score is due to the noise alone.
"""

# %%
# The same shapes at five noise levels
# ------------------------------------
import matplotlib.pyplot as plt

from sklearn_synth import make_shapes

levels = [0, 0.15, 0.4, 1.2, 2.4]
geometries = []

fig, axes = plt.subplots(4, 5, figsize=(8.8, 7), layout="constrained")
for noise, column in zip(levels, axes.T, strict=True):
    images, y, truth = make_shapes(
        4, noise=noise, shuffle=False, random_state=42, return_truth=True
    )
    geometries.append(truth.geometry_)
    for image, ax in zip(images, column, strict=True):
        ax.imshow(image[0], cmap="gray", vmin=0, vmax=1)
        ax.set(xticks=[], yticks=[])
    column[0].set_title(f"Noise {noise}")
for shape, ax in zip(truth.geometry_["shape"], axes[:, 0], strict=True):
    ax.set_ylabel(shape)

print(f"Images: {images.shape}, {images.dtype}")
print(truth.geometry_.round(3))
print("Same geometry at every level:", all(map(truth.geometry_.equals, geometries)))

# %%
# Along each row only the noise changes. The truth's ``geometry_`` lists what was
# drawn, in shares of the image's side.
#
# What the noise costs
# --------------------
# ``layout="flat"`` gives one row of pixels for each image, as scikit-learn's models
# take them. :func:`~sklearn_synth.difficulty_curve` trains on 200 images at each level
# and tests on fresh ones.
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from sklearn_synth import difficulty_curve

curve = difficulty_curve(
    {
        "SVC": SVC(),
        "linear": RidgeClassifier(alpha=100),
        "nearest neighbour": KNeighborsClassifier(1),
    },
    make_shapes,
    param_name="noise",
    param_range=[0, 0.4, 0.8, 1.2, 1.6, 2.4],
    generator_params={"n_samples": 200, "layout": "flat"},
    n_repeats=3,
    n_test=400,
    random_state=42,
)
print(curve)
curve.plot()
plt.show()

# %%
# The middle column of pictures, at 0.4, hardly troubles the models: a shape covers a
# hundred pixels or so, whose independent noise averages out. Accuracy falls towards the
# chance level of 0.25 only when the noise exceeds the contrast of 1 between shape and
# background, as in the last two columns.
