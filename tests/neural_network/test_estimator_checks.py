import pytest
from sklearn.utils.estimator_checks import check_estimator

from sklearn_synth import TorchMLPClassifier, TorchMLPRegressor


@pytest.mark.parametrize("kind", [TorchMLPClassifier, TorchMLPRegressor])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"solver": "lbfgs", "alpha": 1.0, "hidden_layer_sizes": 4},
        # Adam's default step takes thousands of epochs on the checks' tiny tables.
        {"solver": "adam", "alpha": 0.01, "learning_rate_init": 0.02, "tol": 1e-3},
    ],
    ids=["auto", "lbfgs", "adam"],
)
# One check sets max_iter=1.
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_check_estimator(kind, settings):
    results = check_estimator(kind(**settings))
    assert {result["status"] for result in results} == {"passed"}
