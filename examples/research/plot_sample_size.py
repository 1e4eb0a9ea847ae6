"""
===========================
Would more data still help?
===========================

A learning curve flattens for one of two reasons: the model has reached the best
possible score, or it cannot express the boundary. With real data the two look alike.
With a known Bayes error they do not.
"""

# %%
# Learning curves on spirals
# --------------------------
# Varying ``n_samples`` in :func:`~sklearn_synth.difficulty_curve` gives a learning
# curve. Every model, and the truth, is tested on the same 5,000 fresh rows.
import matplotlib.pyplot as plt
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sklearn_synth import (
    TorchMLPClassifier,
    difficulty_curve,
    make_pipeline,
    make_spirals,
)

models = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "nearest neighbour": KNeighborsClassifier(1),
    "SVC": make_pipeline(StandardScaler(), SVC(C=10, gamma=3)),
    "network": TorchMLPClassifier(alpha=0.1),
}
curve = difficulty_curve(
    models,
    make_spirals,
    param_name="n_samples",
    param_range=[60, 150, 400, 1000, 2500],
    n_test=5000,
    random_state=42,
)
print(curve)
curve.plot()
plt.show()

# %%
# The SVC and the network end near 84%. That might look like a poor result, but
# the dashed line shows that there is little left to gain.
#
# The gap to the Bayes error
# --------------------------
# :meth:`~sklearn_synth.Curve.compare` gives each model's error beyond that of the
# truth. On logarithmic axes, a gap that is on its way to zero keeps falling.
gaps = {name: curve.compare("Bayes", name) for name in models}

fig, ax = plt.subplots(figsize=(7.2, 4.2), layout="constrained")
ax.set_prop_cycle(color=plt.color_sequences["petroff10"][:4], marker=[*"os^D"])
for name, gap in gaps.items():
    ax.loglog(gap["difference"], label=name)
    print(f"{name:<18} gap at 2,500 rows: {gap['difference'].iloc[-1]:.3f}")
ax.set(xlabel="Training rows", ylabel="Test error minus that of the truth")
fig.legend(loc="outside right center", frameon=False)
plt.show()

# %%
# More rows keep paying for the SVC and the network. They do nothing for the logistic
# model, which is the wrong shape. The nearest neighbour stalls too: it copies the label
# of one training row, and where classes overlap that label is often not the likeliest.
#
# What the rows buy
# -----------------
from sklearn_synth import plot_boundaries

fig, axes = plt.subplots(
    1, 3, figsize=(11, 3.4), sharex=True, sharey=True, layout="constrained"
)
axes[0].set(xlim=(-1.4, 1.4), ylim=(-1.4, 1.4))
for ax, n_samples in zip(axes, (60, 400, 2500), strict=True):
    data = make_spirals(n_samples, random_state=42, return_truth=True)
    model = {f"SVC on {n_samples:,} rows": models["SVC"]}
    plot_boundaries(model, *data, support_vectors=False, legend=ax is axes[-1], ax=ax)
    ax.label_outer()
plt.show()

# %%
# With 60 rows the regions cut across the arms. With 2,500 the model's boundary leaves
# the dashed one only where there is hardly any data.
