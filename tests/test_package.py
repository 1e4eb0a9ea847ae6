import inspect
import subprocess
import sys

import pytest

import sklearn_synth

PUBLIC = """
Audit BlockMasker CategorySwapper ClassificationTruth Comparison
CorruptedTargetClassifier CorruptedTargetRegressor CovariateShift Curve Dataset
DistractorFeatures FunctionCorruptor GaussianNoise LabelFlipper LabelShift MARMasker
MCARMasker MNARMasker OutlierInjector Pipeline RandomRotation Recipe RegressionTruth
ResponseContaminator Split Study TorchMLPClassifier TorchMLPRegressor TypoInjector
UnitError audit calibrate_noise compare_models difficulty_curve load_dataset
make_blobs make_circles make_classification make_curve make_drift make_friedman1
make_friedman2 make_friedman3 make_gaussian_mixture make_margin make_mixed_table
make_moons make_pipeline make_regression make_shapes make_spirals make_tabular
make_time_series make_xor plot_boundaries plot_corruption plot_dataset register
robustness_curve run_study train_validation_test_split
"""


def test_public_names():
    assert sklearn_synth.__all__ == PUBLIC.split()
    assert set(sklearn_synth.__all__) <= set(dir(sklearn_synth))


@pytest.mark.parametrize("home", sklearn_synth._SUBPACKAGES)
def test_type_checkers_see_every_public_name(home):
    assert f"from sklearn_synth.{home} import *" in inspect.getsource(sklearn_synth)


@pytest.mark.parametrize("name", sklearn_synth.__all__)
def test_every_public_name_has_an_example(name):
    assert ">>> " in getattr(sklearn_synth, name).__doc__


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="make_nothing"):
        _ = sklearn_synth.make_nothing


def test_torch_and_matplotlib_load_only_for_their_own_names():
    heavy = sklearn_synth.neural_network.__all__ + sklearn_synth.plotting.__all__
    light = ", ".join(sorted(set(sklearn_synth.__all__) - set(heavy)))
    script = (
        f"import sys; from sklearn_synth import {light}; "
        "print(sorted({'torch', 'matplotlib', 'polars'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"[]"
