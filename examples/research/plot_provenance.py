"""
=======================================
How can someone else get the same data?
=======================================

A table of numbers does not say how it was made. A :class:`~sklearn_synth.Recipe` does:
it names the generator, its parameters, the corruption and the split, and is saved in
one file with the data.
"""

# %%
# Describe, then build
# --------------------
# With a split, a corruptor of the target changes training rows only.
from sklearn_synth import LabelFlipper, Recipe, make_moons

recipe = Recipe(
    make_moons,
    {"n_samples": 900, "noise": 0.18, "random_state": 42},
    corruptors=[LabelFlipper(rate=0.1, random_state=42)],
    split={"sizes": (0.6, 0.2, 0.2), "random_state": 42},
)
dataset = recipe.build()
print(dataset)

# %%
# Save and load
# -------------
# Nothing in the file is pickled. It also records the versions of the libraries, and any
# seed that you left out and that was drawn for you.
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn_synth import load_dataset

with TemporaryDirectory() as folder:
    path = Path(folder) / "moons.zip"
    dataset.save(path)
    loaded = load_dataset(path)

print("Generator:", loaded.recipe.generator)
print("Parameters:", loaded.recipe.params)
print("Corruptors:", loaded.recipe.corruptors)
print("Split:", loaded.recipe.split)
print("Versions:", loaded.versions)

# %%
import matplotlib.pyplot as plt

from sklearn_synth import plot_dataset

panels = [["train", "validation"], ["train", "test"]]
fig, axes = plt.subplot_mosaic(
    panels, figsize=(10, 6), width_ratios=[2, 1], layout="constrained"
)
for name, rows in loaded.split._asdict().items():
    plot_dataset(*loaded.part(name), legend=name == "test", ax=axes[name])
    n_flipped = loaded.masks[0][rows].sum()
    axes[name].set_title(f"{name.capitalize()}\n{n_flipped} of {len(rows)} flipped")
plt.show()

# %%
# The three parts come back from the file as they were. The stray colours in the first
# panel are the flipped labels, and the file knows which they are.
#
# Verify
# ------
# :meth:`~sklearn_synth.Dataset.verify` builds the recipe again and compares. It is
# silent if all agrees, and otherwise says what differs, as after this edit of one cell.
from dataclasses import replace

loaded.verify()

edited = loaded.X.copy()
edited[7, 1] += 0.5
try:
    replace(loaded, X=edited).verify()
except ValueError as error:
    print(error)
