"""
=============================================
Which matters more, the kernel or the scaler?
=============================================

We compare five support vector classifiers on the 30 measurements of the Wisconsin
diagnostic breast cancer data, by W. Wolberg, W. Street and O. Mangasarian, change how
the features are scaled, and look at the boundary of each kernel.
"""

# sphinx_gallery_thumbnail_number = 3

# %%
# Five classifiers
# ----------------
# The last three all fit a hyperplane, with different solvers and slightly different
# objectives. Many tutorials standardise the whole table and split it afterwards. We
# begin that way too, and come back to what is wrong with it.
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

cancer = load_breast_cancer()
X, y = cancer.data, cancer.target
train, test = train_test_split(range(len(y)), test_size=0.2, random_state=123)

models = {
    "RBF": SVC(),
    "polynomial": SVC(kernel="poly"),
    "linear": SVC(kernel="linear"),
    "LinearSVC": LinearSVC(),
    "SGDClassifier": SGDClassifier(random_state=42),
}


def accuracies(models, X):
    scores = {}
    for name, model in models.items():
        model.fit(X[train], y[train])
        scores[name] = [model.score(X[rows], y[rows]) for rows in (train, test)]
    return pd.DataFrame(scores, index=["train", "test"]).T


X_scaled = StandardScaler().fit_transform(X)
scaled_first = accuracies(models, X_scaled)
print(scaled_first.round(4))

# %%
import matplotlib.pyplot as plt
from sklearn.metrics import ConfusionMatrixDisplay

fig, axes = plt.subplots(1, 3, figsize=(10.5, 3.6), layout="compressed")
for ax, name in zip(axes, ("RBF", "polynomial", "linear"), strict=True):
    ConfusionMatrixDisplay.from_estimator(
        models[name],
        X_scaled[test],
        y[test],
        display_labels=cancer.target_names,
        cmap="Blues",
        colorbar=False,
        ax=ax,
    )
    ax.set_title(name)
    ax.label_outer()
plt.show()

# %%
# The top right cell of a matrix counts malignant tumours that were called benign. All
# of the polynomial kernel's errors are of that worse kind.
#
# Scaling without a leak
# ----------------------
# The scaler above saw the test rows, so they were not quite new to the model. In a
# pipeline it learns from the training rows alone. We try two scalers that way.
from sklearn.preprocessing import MinMaxScaler

from sklearn_synth import make_pipeline

scores = {"standard, before the split": scaled_first}
for label, scaler in {"standard": StandardScaler, "min-max": MinMaxScaler}.items():
    pipelines = {name: make_pipeline(scaler(), m) for name, m in models.items()}
    scores[f"{label}, in a pipeline"] = accuracies(pipelines, X)
test_scores = pd.DataFrame({label: table["test"] for label, table in scores.items()})
print(test_scores.round(4).to_string())

fig, ax = plt.subplots(figsize=(9, 4), layout="constrained")
(1 - test_scores).plot.barh(xlabel="Test error", legend=False, ax=ax)
fig.legend(loc="outside right center", frameon=False)
plt.show()

# %%
# The leak is small here: a mean and a deviation hardly change with 114 more rows. It
# can be large for steps that learn more, such as feature selection, and the pipeline
# costs nothing.
#
# The choice of scaler matters for one kernel. The default polynomial,
# :math:`(\gamma \, x \cdot x')^3`, has only terms of the third degree, which are nearly
# flat round the origin. Standard scaling puts the origin in the middle of the data, and
# min-max scaling at a corner. Setting ``coef0=1`` adds the lower degrees, and mends it
# as well:
mended = make_pipeline(StandardScaler(), SVC(kernel="poly", coef0=1))
mended = accuracies({"polynomial, coef0=1": mended}, X)
print(mended.round(4))

# %%
# The other differences are of a test row or two, each worth 0.009, and rank nothing.
#
# The boundary of each kernel
# ---------------------------
# To see a boundary we need a plane. On two weak features the classes overlap so much
# that the kernel, more than the data, decides the shape. A pipeline takes raw features,
# so the axes keep their units.
from sklearn_synth import plot_boundaries

table = pd.DataFrame(X, columns=cancer.feature_names)
plane = table[["mean texture", "fractal dimension error"]]
names = {"linear": "linear", "RBF": "rbf", "polynomial": "poly", "sigmoid": "sigmoid"}
kernels = {name: SVC(kernel=kernel) for name, kernel in names.items()}
pipelines = {name: make_pipeline(StandardScaler(), m) for name, m in kernels.items()}

diagnosis = cancer.target_names[y]
plot_boundaries(pipelines, plane.iloc[train], diagnosis[train], support_vectors=False)
plt.show()

in_plane = {
    "scaled first": accuracies(kernels, StandardScaler().fit_transform(plane)),
    "in a pipeline": accuracies(pipelines, plane.to_numpy()),
}
print(pd.concat(in_plane, axis=1).round(4))
majority = y[test].mean()
print(f"Always 'benign': test {majority:.4f}")

# %%
# The linear kernel cuts the plane in two. The RBF kernel can enclose a region, and
# wraps the dense part of the malignant class; it alone is clearly better than calling
# every tumour benign. The polynomial one nearly does call them all benign. The sigmoid
# kernel is not an inner product in general, and its regions have little to do with the
# data.
