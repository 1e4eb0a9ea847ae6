"""
=======================================================
Which embedding keeps the neighbours on a folded sheet?
=======================================================

The Swiss roll and the S-curve are flat sheets bent into three dimensions. Their
generators, which are scikit-learn's, also tell where on the sheet each point lies. So
we can score an embedding against the true sheet, and not merely by eye.
"""

# %%
# The sheets and their true coordinates
# -------------------------------------
# One coordinate is the height, the second column of X. The other is the distance along
# the bend. On the S-curve that is the position ``t`` which the generator returns; on
# the roll it is the arc length of a spiral of radius ``t``.
import numpy as np
from sklearn.datasets import make_s_curve, make_swiss_roll

roll, t = make_swiss_roll(1000, random_state=42)
along_roll = (t * np.sqrt(1 + t**2) + np.arcsinh(t)) / 2
s_curve, along_s = make_s_curve(1000, random_state=42)

sheets = {"Swiss roll": (roll, along_roll), "S-curve": (s_curve, along_s)}

# %%
# A measure of kept neighbourhoods
# --------------------------------
# For each point we take its ten nearest neighbours on the flat sheet, and count how
# many are also among its ten nearest in the embedding.
from sklearn.neighbors import kneighbors_graph


def kept_neighbours(sheet, embedding, k=10):
    shared = kneighbors_graph(sheet, k).multiply(kneighbors_graph(embedding, k))
    return shared.sum() / (k * len(sheet))


# %%
# Flatten them
# ------------
# :class:`~sklearn.decomposition.PCA` projects onto a plane.
# :class:`~sklearn.manifold.Isomap` measures distances along a graph of neighbours, and
# we give it a narrow and a wide neighbourhood.
import matplotlib.pyplot as plt
from sklearn.decomposition import PCA
from sklearn.manifold import Isomap

methods = {
    "PCA": PCA(2),
    "Isomap, 10 neighbours": Isomap(n_neighbors=10, eigen_solver="dense"),
    "Isomap, 40 neighbours": Isomap(n_neighbors=40, eigen_solver="dense"),
}

kept = {}
fig = plt.figure(figsize=(11, 6.2), layout="constrained")
grid = fig.add_gridspec(2, 4)
for row, (name, (X, along)) in enumerate(sheets.items()):
    sheet = np.column_stack([along, X[:, 1]])
    ax = fig.add_subplot(grid[row, 0], projection="3d", elev=8, azim=-80)
    ax.scatter(*X.T, c=along, s=6)
    ax.set(title=name, xticks=[], yticks=[], zticks=[])
    ax.set_box_aspect((1, 1, 1), zoom=1.2)
    for column, (method, model) in enumerate(methods.items(), start=1):
        embedding = model.fit_transform(X)
        share = kept[name, method] = kept_neighbours(sheet, embedding)
        print(f"{name:10}  {method:21}  {share:.0%} of neighbours kept")
        ax = fig.add_subplot(grid[row, column])
        ax.scatter(*embedding.T, c=along, s=6)
        ax.set(
            title=f"{method}, {share:.0%} kept".replace(", ", "\n"),
            xticks=[],
            yticks=[],
        )
plt.show()

# %%
# Colour is the true position along the sheet, so a good embedding is a band whose
# colour runs smoothly from end to end. PCA cannot unbend anything: it keeps the bend
# and squashes the height, so that distant points become neighbours. Isomap with ten
# neighbours recovers both sheets. With forty, its graph jumps between the layers of the
# roll and the embedding stays curled, while the S-curve comes out better still. Either
# surface alone would have given the wrong advice for the other.
