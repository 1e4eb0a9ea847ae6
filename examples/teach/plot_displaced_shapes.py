"""
============================================
Has the model learned a shape, or its place?
============================================

A classifier that only ever saw centred shapes can score perfectly by remembering which
pixels light up. Moving the test shapes off centre, with everything else held fixed,
tells the two kinds of learning apart.
"""

# %%
# Centred for training, displaced for testing
# -------------------------------------------
# ``center_range`` of :func:`~sklearn_synth.make_shapes` sets where the centres fall, on
# both axes. We train on centres within a pixel of the middle, and move the test shapes
# down and to the right. With one seed, the test sets differ by that move alone.
import matplotlib.pyplot as plt
import numpy as np

from sklearn_synth import make_shapes

SIZE = 32


def shapes(n_samples, shift, random_state):
    """Return images whose centres lie `shift` pixels off the middle on both axes."""
    middle = 0.5 + shift / SIZE
    return make_shapes(
        n_samples,
        size=SIZE,
        center_range=(middle - 1 / SIZE, middle + 1 / SIZE),
        layout="flat",
        random_state=random_state,
    )


X_train, y_train = shapes(400, shift=0, random_state=0)
tests = {shift: shapes(400, shift, random_state=1) for shift in range(7)}

fig, axes = plt.subplots(2, 4, figsize=(7.5, 3.9), layout="constrained")
for shift, row in zip([0, 6], axes, strict=True):
    X_test, y_test = tests[shift]
    for label, ax in enumerate(row):
        image = X_test[y_test == label][0].reshape(SIZE, SIZE)
        ax.imshow(image, cmap="gray", vmin=0, vmax=1)
        ax.set(xticks=[], yticks=[])
    row[0].set_ylabel(f"Shift {shift}")

# %%
# Three models
# ------------
# The first sees raw pixels. The second is the same model, trained on as many images
# whose centres vary widely. The third sees centred images only, but through the
# magnitudes of their Fourier transform, which barely change when a shape moves.
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC


def spectrum(X):
    return np.abs(np.fft.rfft2(X.reshape(-1, SIZE, SIZE))).reshape(len(X), -1)


varied = make_shapes(
    400, size=SIZE, center_range=(0.28, 0.72), layout="flat", random_state=0
)
on_spectrum = make_pipeline(FunctionTransformer(spectrum), SVC())
models = {
    "pixels, centred": SVC().fit(X_train, y_train),
    "pixels, varied": SVC().fit(*varied),
    "spectrum, centred": on_spectrum.fit(X_train, y_train),
}

accuracy = pd.DataFrame(
    {
        name: {shift: model.score(*test) for shift, test in tests.items()}
        for name, model in models.items()
    }
).rename_axis("shift")
print(accuracy.round(2))

fig, ax = plt.subplots(figsize=(8, 4.2), layout="constrained")
accuracy.plot(style=["o-", "s-", "^-"], ax=ax)
ax.axhline(0.25, color="0.5", linestyle=":", label="chance")
ax.set(xlabel="Shift of the test shapes, in pixels", ylabel="Accuracy", ylim=(0, 1.05))
ax.legend(title="Trained on", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
plt.show()

# %%
# At shift 0 the three models look equally good, and that is all that a random split of
# the training data would have shown. A few pixels further the first one has collapsed.
# There are two cures, whose lines coincide at the top: training data that covers the
# displacement, or features that ignore it.
#
# Which shapes are lost?
# ----------------------
from sklearn.metrics import recall_score

X_test, y_test = tests[6]
recall = pd.Series(
    recall_score(y_test, models["pixels, centred"].predict(X_test), average=None),
    index=["vertical", "horizontal", "diagonal", "ring"],
)
print(f"Share recognised at shift 6\n{recall.to_string()}")

# %%
# The vertical and horizontal bars have left the pixels by which the model knew them,
# and are all but never recognised. The diagonal is spared, because this move slides it
# along itself.
