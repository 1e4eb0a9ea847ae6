"""
=================================
Which curves can a model express?
=================================

:func:`~sklearn_synth.make_curve` has four built-in means. All get equal noise, so the
best possible root mean squared error (RMSE) is the same, 0.3. Whatever a model loses
beyond that on one of them, it loses to the shape.
"""

# %%
# The four shapes
# ---------------
import matplotlib.pyplot as plt

from sklearn_synth import make_curve, plot_dataset

shapes = ["linear", "quadratic", "sine", "piecewise"]

fig, axes = plt.subplots(2, 2, figsize=(9, 5.6), layout="constrained")
for ax, shape in zip(axes.flat, shapes, strict=True):
    data = make_curve(400, shape=shape, noise=0.3, random_state=42, return_truth=True)
    plot_dataset(*data, legend=shape == "quadratic", ax=ax)
    ax.set_title(shape.capitalize())
plt.show()

# %%
# The dashed line is the true mean, and the band holds 95% of the rows. It is
# equally tall in all four: only the vertical scales differ. For a curve of your own,
# pass a function as ``shape``.
#
# Three models on each
# --------------------
# The levels of a :func:`~sklearn_synth.difficulty_curve` need not be numbers.
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

from sklearn_synth import difficulty_curve, make_pipeline

curve = difficulty_curve(
    {
        "line": LinearRegression(),
        "parabola": make_pipeline(PolynomialFeatures(2), LinearRegression()),
        "spline": make_pipeline(SplineTransformer(n_knots=9), LinearRegression()),
    },
    make_curve,
    param_name="shape",
    param_range=shapes,
    generator_params={"noise": 0.3},
    scoring="neg_root_mean_squared_error",
    random_state=42,
)
rmse = -curve.summary()["test_mean"].unstack("model")
print(rmse.round(3))
curve.plot()
plt.show()

# %%
# The dots of "Bayes" are the floor, and a model reaches it on the shapes that it can
# express. The line does so on one and the parabola on two. The spline is close on all
# four, and its freedom costs almost nothing where a line would have done.
