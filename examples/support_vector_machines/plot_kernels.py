"""
====================================
What boundary does each kernel draw?
====================================

To see a kernel's boundary we need a plane. We take two weak features of the Wisconsin
diagnostic breast cancer data, by W. Wolberg, W. Street and O. Mangasarian. The classes
overlap so much that the kernel, more than the data, decides the shape.
"""

# %%
# Four kernels on two features
# ----------------------------
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sklearn_synth import make_pipeline

cancer = load_breast_cancer(as_frame=True)
X = cancer.data[["mean texture", "fractal dimension error"]]
y = cancer.target.to_numpy()  # 0 is malignant, 1 is benign
kernels = {"linear": "linear", "RBF": "rbf", "polynomial": "poly", "sigmoid": "sigmoid"}
train, test = train_test_split(range(len(y)), test_size=0.2, random_state=123)


def accuracies(models, X):
    scores = {}
    for name, model in models.items():
        model.fit(X.iloc[train], y[train])
        scores[name] = [model.score(X.iloc[rows], y[rows]) for rows in (train, test)]
    return pd.DataFrame(scores, index=["train", "test"]).T


pipelines = {
    name: make_pipeline(StandardScaler(), SVC(kernel=kernel))
    for name, kernel in kernels.items()
}
in_pipeline = accuracies(pipelines, X)

# %%
# A pipeline takes raw features, so the axes keep their units.
import matplotlib.pyplot as plt

from sklearn_synth import plot_boundaries

plot_boundaries(pipelines, X.iloc[train], y[train], support_vectors=False)
plt.show()

# %%
# Class 0 is malignant. Solid lines are the boundaries, and dotted ones the edges of the
# margins. The linear kernel cuts the plane in two. The RBF kernel can enclose a region,
# and wraps the dense part of the malignant class. The polynomial one calls most rows
# benign. The sigmoid kernel is not an inner product in general, and makes regions that
# have little to do with the data.
#
# Their scores
# ------------
# Tutorials often scale the whole table before they split it, which lets the test rows
# into the scaler. For comparison we do that too. Here it moves no test score, but only
# the pipeline is sure not to.
X_scaled = StandardScaler().set_output(transform="pandas").fit_transform(X)
bare = {name: SVC(kernel=kernel) for name, kernel in kernels.items()}
scaled_first = accuracies(bare, X_scaled)

both = {"scaled first": scaled_first, "in a pipeline": in_pipeline}
print(pd.concat(both, axis=1).round(4))
majority = y[test].mean()
print(f"Always 'benign': test {majority:.4f}")

# %%
# Only the RBF kernel is clearly better than calling every tumour benign, and the
# sigmoid is worse than that.
