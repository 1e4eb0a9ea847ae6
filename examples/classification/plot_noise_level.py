"""
=====================================================
When a score falls with noise, is the model at fault?
=====================================================

Any classifier does worse on noisier data. The useful question is how much of the loss a
better one could avoid. :func:`~sklearn_synth.difficulty_curve` answers it by scoring
the generator's truth on the same test rows, under the name "Bayes".
"""

# %%
# Three noise levels, five seeds
# ------------------------------
# Each run has 800 rows of moons, of which 30% are for the test. A seed gives the same
# points at every level, so the levels differ by their noise alone.
import matplotlib.pyplot as plt
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sklearn_synth import difficulty_curve, make_moons, make_pipeline

curve = difficulty_curve(
    {
        "SVC": make_pipeline(StandardScaler(), SVC(C=10)),
        "unpruned tree": DecisionTreeClassifier(),
    },
    make_moons,
    param_name="noise",
    param_range=[0, 0.15, 0.35],
    generator_params={"n_samples": 560},
    n_test=240,
    n_repeats=5,
    random_state=42,
)
print(curve)
curve.plot()
plt.show()

# %%
# The dashed line is the ceiling, and it falls too. The SVC follows it closely: nearly
# all that it loses is lost to the overlap of the classes. The tree falls further,
# because it fits the noise.
#
# The avoidable part
# ------------------
# The bands overlap partly because some test samples are harder for every model.
# :meth:`~sklearn_synth.Curve.compare` removes that, by taking differences within each
# run, and gives a 95% interval for their mean.
for name in ("SVC", "unpruned tree"):
    print(f"Bayes minus {name}", curve.compare("Bayes", name).round(3), sep="\n")

# %%
# At the highest noise, tuning the SVC could win about one point of accuracy. Replacing
# the tree could win several.
