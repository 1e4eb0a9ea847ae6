"""
Quick start: is it the data, or the model?
==========================================

Three untuned models learn three spirals while more and more values go missing. All
scores fall. How much of that could a better model win back?
"""

# %%
# Damage data whose mechanism is known
# ------------------------------------
# Every model keeps its defaults and gets the same imputer, rows and gaps.
# :func:`~sklearn_synth.run_study` adds "Bayes": the best possible model for rows with
# those very gaps.

import matplotlib.pyplot as plt
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import sklearn_synth as synth

models = {
    "boosting": HistGradientBoostingClassifier(),
    "SVM": SVC(),
    "network": synth.TorchMLPClassifier(),
}
prepare = [SimpleImputer(add_indicator=True), StandardScaler()]
spirals = {"n_samples": 600, "n_turns": 1, "noise": 0.05}
study = synth.run_study(
    {name: synth.make_pipeline(*prepare, model) for name, model in models.items()},
    synth.make_spirals,
    params=spirals,
    corruptors={"missing": synth.MCARMasker()},
    apply_to="both",
    grid={"missing__rate": [0, 0.1, 0.2, 0.3]},
    n_repeats=3,
    random_state=0,
)
print(study)

# %%
# Read the result
# ---------------
# On the left are rows with a fifth of their values missing. One that lost a coordinate
# is a tick on the axis of the other.

*_, truth = synth.make_spirals(**spirals, return_truth=True)
damaged = truth.after(synth.MCARMasker(0.2))
fig, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
synth.plot_dataset(*damaged.sample(600, random_state=0), damaged, ax=left)
study.plot(ax=right)
fig.savefig("quick_start.png", dpi=200)
print("Saved the figure as quick_start.png in the working directory.")

# %%
# With 30% of the values missing, every model has lost over 20 points of accuracy. So
# has the dashed ceiling: most of the loss is in the data, and no model can win it back.
# What is left to gain is about 4 points for boosting, 7 for the SVM and 1 for the
# network.
