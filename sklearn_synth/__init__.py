"""Controlled experiments for scikit-learn.

Make data whose mechanism is known, damage it in a stated way, train on it, and see
how far a model falls from the best possible one.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# A subpackage loads when one of its names is first used, so that nobody waits for
# torch or matplotlib without needing them.
_EXPORTS = {
    "corruption": (
        "BlockMasker",
        "CategorySwapper",
        "DistractorFeatures",
        "GaussianNoise",
        "LabelFlipper",
        "MARMasker",
        "MCARMasker",
        "MNARMasker",
        "OutlierInjector",
        "ResponseContaminator",
    ),
    "datasets": (
        "calibrate_noise",
        "make_blobs",
        "make_circles",
        "make_curve",
        "make_friedman1",
        "make_gaussian_mixture",
        "make_margin",
        "make_mixed_table",
        "make_moons",
        "make_shapes",
        "make_spirals",
        "make_time_series",
        "make_xor",
    ),
    "neural_network": ("TorchMLPClassifier", "TorchMLPRegressor"),
    "pipeline": (
        "CorruptedTargetClassifier",
        "CorruptedTargetRegressor",
        "Pipeline",
        "make_pipeline",
    ),
    "plotting": ("plot_boundaries", "plot_corruption", "plot_dataset"),
    "provenance": ("Dataset", "Recipe", "load_dataset"),
    "studies": (
        "Comparison",
        "Curve",
        "Split",
        "compare_models",
        "difficulty_curve",
        "robustness_curve",
        "train_validation_test_split",
    ),
    "truth": ("ClassificationTruth", "RegressionTruth"),
}
_HOME = {name: home for home, names in _EXPORTS.items() for name in names}

if TYPE_CHECKING:
    from sklearn_synth.corruption import *  # noqa: F403
    from sklearn_synth.datasets import *  # noqa: F403
    from sklearn_synth.neural_network import *  # noqa: F403
    from sklearn_synth.pipeline import *  # noqa: F403
    from sklearn_synth.plotting import *  # noqa: F403
    from sklearn_synth.provenance import *  # noqa: F403
    from sklearn_synth.studies import *  # noqa: F403
    from sklearn_synth.truth import *  # noqa: F403
else:
    __all__ = sorted(_HOME)

    def __getattr__(name: str) -> object:
        if name not in _HOME:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
