"""
=========================================
How much pixel noise can a shape survive?
=========================================

:func:`~sklearn_synth.make_shapes` draws bars and rings of random position and
thickness. With one seed the geometry is the same at every noise level, so any change in
a score is due to the noise alone.
"""

# %%
# The same shapes at three noise levels
# -------------------------------------
import matplotlib.pyplot as plt

from sklearn_synth import make_shapes

levels = [0, 0.15, 0.4]
geometries = []

fig, axes = plt.subplots(3, 4, figsize=(7.5, 5.8), layout="constrained")
for noise, row in zip(levels, axes, strict=True):
    images, y, truth = make_shapes(
        4, noise=noise, shuffle=False, random_state=42, return_truth=True
    )
    geometries.append(truth.geometry_)
    for image, ax in zip(images, row, strict=True):
        ax.imshow(image[0], cmap="gray", vmin=0, vmax=1)
        ax.set(xticks=[], yticks=[])
    row[0].set_ylabel(f"noise = {noise}")
for shape, ax in zip(truth.geometry_["shape"], axes[0], strict=True):
    ax.set_title(shape)

print(f"Images: {images.shape}, {images.dtype}")
print(truth.geometry_.round(3))
print("Same geometry in every row:", all(map(truth.geometry_.equals, geometries)))

# %%
# Down each column only the noise changes. The truth's ``geometry_`` lists what was
# drawn, in shares of the image's side.
#
# Far more noise than that
# ------------------------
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
# The bottom row of pictures, at 0.4, hardly troubles the models: a shape covers a
# hundred pixels or so, whose independent noise averages out. Accuracy falls towards the
# chance level of 0.25 only when the noise exceeds the contrast of 1 between shape and
# background.
