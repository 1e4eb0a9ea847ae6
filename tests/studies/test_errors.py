"""A model's error keeps its type, and gains a note of where it happened."""

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_synth import (
    LabelFlipper,
    compare_models,
    difficulty_curve,
    make_moons,
    robustness_curve,
    run_study,
)

X, Y = make_moons(noise=0.2, random_state=0, as_frame=True)
FLIPS = {"corruptor": LabelFlipper(), "param_range": [0.1], "apply_to": "train"}
NOISE = {"param_name": "noise", "param_range": [0.1]}
STUDIES = {
    "run_study": lambda models: run_study(models, (X, Y)),
    "on workers": lambda models: run_study(models, (X, Y), n_jobs=2),
    "robustness_curve": lambda models: robustness_curve(models, X, Y, **FLIPS),
    "difficulty_curve": lambda models: difficulty_curve(models, make_moons, **NOISE),
    "compare_models": lambda models: compare_models(models, X, Y),
}
each_study = pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)


@each_study
def test_an_error_keeps_its_type_and_arguments(study):
    lookup = FunctionTransformer(lambda X: {}["price"])
    with pytest.raises(KeyError) as caught:
        study({"mine": make_pipeline(lookup, LogisticRegression())})
    assert caught.value.args == ("price",)
    assert "Model 'mine' failed to fit" in caught.value.__notes__[-1]


@each_study
def test_an_invalid_parameter_is_the_models_and_not_the_studys(study):
    with pytest.raises(ValueError, match="'C' parameter of LogisticRegression"):
        study({"mine": LogisticRegression(C=-1)})
