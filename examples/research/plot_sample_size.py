"""
===========================
Would more data still help?
===========================

A learning curve flattens for one of two reasons: the model has reached the best
possible score, or it cannot express the truth. With real data the two look alike. The
*excess* log loss, a model's expected loss less that of the truth, tells them apart.
"""

# %%
# Sample size by noise by model
# -----------------------------
# The excess is taken against the true probabilities and not against drawn labels, so a
# small test sample measures it well. On logarithmic axes, a gap that is on its way to
# zero keeps falling.
import matplotlib.pyplot as plt
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from sklearn_synth import TorchMLPClassifier, make_spirals, run_study

study = run_study(
    {
        "logistic": LogisticRegression(),
        "forest": RandomForestClassifier(30, min_samples_leaf=3),
        "network": TorchMLPClassifier(),
    },
    make_spirals,
    params={"n_turns": 1},
    grid={"noise": [0.08, 0.16], "n_samples": [60, 240, 960]},
    metrics=["excess_log_loss"],
    n_repeats=3,
    random_state=42,
)
print(study)

fig, axes = plt.subplots(1, 2, figsize=(9, 4.5), sharey=True, layout="constrained")
study.plot(x="n_samples", col="noise", ax=axes)
axes[0].set_yscale("log")
plt.show()

# %%
# More rows do nothing for the logistic model, which is the wrong shape. They keep
# paying for the network, at either noise. The forest stalls where the classes overlap
# much: with leaves of three rows, its probabilities stay noisy however many there are.
# "Bayes" has no excess, and so lies below any logarithmic axis.
#
# What the rows buy
# -----------------
# Here are two networks, both over the same few rows.
from sklearn_synth import plot_boundaries

X, y, truth = make_spirals(
    960, n_turns=1, noise=0.08, random_state=42, return_truth=True
)
networks = {
    f"Trained on {n} rows": TorchMLPClassifier(random_state=0).fit(X[:n], y[:n])
    for n in (60, 960)
}
plot_boundaries(networks, X[:60], y[:60], truth)
plt.show()

# %%
# With only the 60 rows that are drawn, the regions are a rough guess. With 960 the
# model's boundary follows the dashed one.
