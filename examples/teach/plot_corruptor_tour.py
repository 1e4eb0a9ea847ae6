"""
============================
What does each corruptor do?
============================

A corruptor damages the features or the target, or picks rows.
:func:`~sklearn_synth.plot_corruption` draws any of them, and counts what changed.
"""

# %%
# Gaps
# ----
# The four maskers all have a rate of 20%, and differ in which cells they remove. A
# cross marks the true place of a point that lost its value of feature 1.
import matplotlib.pyplot as plt

from sklearn_synth import (
    BlockMasker,
    MARMasker,
    MCARMasker,
    MNARMasker,
    make_xor,
    plot_corruption,
)

X, y = make_xor(400, random_state=0)
shared = {"rate": 0.2, "columns": [1], "random_state": 0}
maskers = [
    MCARMasker(**shared),
    MARMasker(depends_on=[0], strength=3, **shared),
    MNARMasker(strength=3, **shared),
]

fig, axes = plt.subplots(2, 2, figsize=(9, 7.5), layout="constrained")
for masker, ax in zip(maskers, axes.flat, strict=False):
    plot_corruption(masker, X, legend=False, ax=ax)
outages = BlockMasker(0.2, block_length=10, random_state=0)
_ = plot_corruption(outages, X[:200], kind="cells", legend=False, ax=axes[1, 1])

# %%
# :class:`~sklearn_synth.MCARMasker` strikes anywhere.
# :class:`~sklearn_synth.MARMasker` strikes on the right, where the *other* column is
# high. :class:`~sklearn_synth.MNARMasker` strikes at the top, where the lost value is
# itself high. :class:`~sklearn_synth.BlockMasker` removes runs of rows, so its panel
# shows the table and not the points. With so few runs, its share strays the most.
#
# Wrong numbers
# -------------
# :class:`~sklearn_synth.GaussianNoise` moves every point a little, and
# :class:`~sklearn_synth.OutlierInjector` moves a few a long way.
# :class:`~sklearn_synth.UnitError` records some values in another unit, and
# :class:`~sklearn_synth.RandomRotation` mixes the columns without losing anything. A
# grey line ties each point to where it was.
from sklearn_synth import (
    GaussianNoise,
    OutlierInjector,
    RandomRotation,
    UnitError,
    make_moons,
)

X, y = make_moons(150, noise=0.03, random_state=0)

movers = [
    GaussianNoise(0.15, random_state=0),
    OutlierInjector(0.05, magnitude=4, random_state=0),
    UnitError(0.1, factor=2.54, columns=[1], random_state=0),
    RandomRotation(0.2, random_state=0),
]
fig, axes = plt.subplots(2, 2, figsize=(9, 7), layout="constrained")
for mover, ax in zip(movers, axes.flat, strict=True):
    plot_corruption(mover, X, y, legend=False, ax=ax)

# %%
# Wrong categories and useless columns
# ------------------------------------
# A frame stays a frame, and a corruptor chooses the columns that suit it:
# :class:`~sklearn_synth.CategorySwapper` takes the two categorical ones and leaves
# ``intensity`` alone, as does :class:`~sklearn_synth.TypoInjector`. Here are the first
# cells that were swapped.
from sklearn_synth import CategorySwapper, TypoInjector, make_mixed_table

table, _ = make_mixed_table(60, random_state=0)
swapper = CategorySwapper(0.2, random_state=0)
swapped = swapper.fit_transform(table)
changes = table.compare(swapped, result_names=("clean", "swapped"))
print(changes.head().astype(object).fillna(""))
mistyped = TypoInjector(0.2, random_state=0).fit_transform(table)
print("Channels after typos:", *map(repr, mistyped["channel"].unique()))

# %%
# :class:`~sklearn_synth.DistractorFeatures` changes no cell. It appends columns that
# correlate with nothing (``noise``), with several real columns (``redundant``) or
# perfectly with one (``repeated``).
from sklearn_synth import DistractorFeatures, make_friedman1

X, _ = make_friedman1(500, n_features=5, random_state=0)
distractors = DistractorFeatures(2, n_redundant=2, n_repeated=1, random_state=0)

fig, axes = plt.subplots(1, 2, figsize=(9.5, 4), layout="constrained")
plot_corruption(swapper, table, legend=False, ax=axes[0])
_ = plot_corruption(distractors, X, ax=axes[1])

# %%
# Wrong targets
# -------------
# :class:`~sklearn_synth.LabelFlipper` changes the circled labels, and
# :class:`~sklearn_synth.ResponseContaminator` shifts the red responses. A corruptor of
# features meets its rate on average; these two meet it exactly.
from sklearn_synth import LabelFlipper, ResponseContaminator, make_curve

fig, axes = plt.subplots(1, 2, figsize=(10.5, 3.8), layout="constrained")
X, y = make_moons(200, noise=0.1, random_state=0)
plot_corruption(LabelFlipper(0.1, random_state=0), X, y, legend=False, ax=axes[0])
X, y = make_curve(200, random_state=0)
contaminator = ResponseContaminator(0.1, shift=4, symmetric=True, random_state=0)
plot_corruption(contaminator, X, y, legend=False, ax=axes[1])

# %%
# Other rows
# ----------
# Two samplers change no value, only which rows occur.
# :class:`~sklearn_synth.CovariateShift` picks them by their features, and
# :class:`~sklearn_synth.LabelShift` by their class. The hollow points were dropped.
from sklearn_synth import CovariateShift, LabelShift

X, y = make_moons(200, noise=0.1, random_state=0)
fig, axes = plt.subplots(1, 2, figsize=(10.5, 3.8), layout="constrained")
plot_corruption(CovariateShift(3, random_state=0), X, y, legend=False, ax=axes[0])
_ = plot_corruption(LabelShift([0.8, 0.2], random_state=0), X, y, ax=axes[1])

# %%
# Your own, and several at once
# -----------------------------
# :class:`~sklearn_synth.FunctionCorruptor` turns a function into a corruptor; this one
# is a sensor that cannot read above 1. A list applies corruptors in order.
from sklearn_synth import FunctionCorruptor

saturation = FunctionCorruptor(lambda values, rng: values.clip(max=1), columns=[0])
plot_corruption([saturation, LabelFlipper(0.05, random_state=0)], X, y)
plt.show()
