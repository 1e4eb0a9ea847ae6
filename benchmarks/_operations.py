"""Every public operation, as a job that the scaling benchmark can size and time."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.naive_bayes import GaussianNB

import sklearn_synth as synth

Job = Callable[[], object]
_FIXED_WIDTH = """
spirals xor curve time_series mixed_table moons circles friedman2 friedman3 drift
"""


class Operation(NamedTuple):
    """`prepare` does the untimed work for the given X and y, and returns the job."""

    name: str
    prepare: Callable[[Any, Any], Job]
    takes_data: bool = True  # otherwise it only looks at the shape of X
    any_width: bool = True
    estimator: Any = None  # if it can be a step of a pipeline
    n_features: int = 10


def generators() -> Iterator[Operation]:
    def rows(make: Callable) -> Callable:
        return lambda X, y: partial(make, len(X))

    def table(make: Callable) -> Callable:
        return lambda X, y: partial(make, len(X), n_features=X.shape[1])

    def mixture(X: Any, y: Any) -> Job:
        return partial(synth.make_gaussian_mixture, len(X), means=X[:3])

    def tabular(X: Any, y: Any) -> Job:
        return partial(synth.make_tabular, len(X), features=X.shape[1], correlation=0.3)

    def twin(X: Any, y: Any) -> Job:
        return partial(synth.make_tabular, len(X), features=X)

    def shapes(X: Any, y: Any) -> Job:
        return partial(synth.make_shapes, max(len(X) // 10, 100), size=16)

    for name in _FIXED_WIDTH.split():
        make = getattr(synth, f"make_{name}")
        yield Operation(make.__name__, rows(make), takes_data=False, any_width=False)
    for make in (
        synth.make_margin,
        synth.make_blobs,
        synth.make_friedman1,
        synth.make_classification,
        synth.make_regression,
    ):
        yield Operation(make.__name__, table(make), takes_data=False)
    yield Operation("make_tabular", tabular, takes_data=False)
    yield Operation("make_tabular, a twin", twin, any_width=False)
    yield Operation("make_gaussian_mixture", mixture, takes_data=False)
    yield Operation("make_shapes (a tenth as many)", shapes, False, False)


def truths() -> Iterator[Operation]:
    def method(make: Callable, name: str, *args: Any, **settings: Any) -> Operation:
        X, _, truth = make(100, return_truth=True, random_state=0, **settings)
        label = f"truth of {make.__name__}, {name}"

        def prepare(X: Any, y: Any) -> Job:
            return partial(getattr(truth, name), X, *args)

        return Operation(label, prepare, any_width=False, n_features=X.shape[1])

    def mixture(X: Any, y: Any) -> Job:
        means = np.asarray(X[:3])
        truth = synth.make_gaussian_mixture(9, means=means, return_truth=True)[2]
        return partial(truth.predict_proba, X)

    def with_gaps(X: Any, y: Any) -> Job:
        masker = synth.MCARMasker(0.05, random_state=0)
        truth = synth.make_tabular(correlation=0.3, return_truth=True)[2].after(masker)
        return partial(truth.predict_proba, masker.fit_transform(X))

    def excess_risk(X: Any, y: Any) -> Job:
        truth = synth.make_tabular(weights=[0.3, 0.3, 0.4], return_truth=True)[2]
        return partial(truth.excess_risk, GaussianNB().fit(X, y), X=X)

    for make in (synth.make_spirals, synth.make_xor, synth.make_moons):
        yield method(make, "predict_proba", noise=0.1)
    yield method(synth.make_circles, "predict", noise=0.1)
    yield method(synth.make_margin, "predict_proba", noise=0.1)
    yield method(synth.make_curve, "predict_quantiles", [0.1, 0.9])
    yield method(synth.make_time_series, "predict")
    yield method(synth.make_friedman1, "predict", noise=1)
    yield Operation("truth of make_gaussian_mixture, predict_proba", mixture)
    yield method(synth.make_tabular, "predict_proba")
    yield Operation("truth after 5% gaps, predict_proba", with_gaps, any_width=False)
    yield Operation("truth.excess_risk", excess_risk, any_width=False)


def _fitted(estimator: Any, method: str) -> Operation:
    def prepare(X: Any, y: Any) -> Job:
        return partial(getattr(clone(estimator).fit(X, y), method), X)

    return Operation(f"{type(estimator).__name__}.{method}", prepare)


def _fitting(estimator: Any, method: str, note: str = "", *args: Any) -> Operation:
    def prepare(X: Any, y: Any) -> Job:
        return lambda: getattr(clone(estimator), method)(X, y, *args)

    name = f"{type(estimator).__name__}.{method}{note}"
    return Operation(name, prepare, estimator=None if args else estimator)


def _negate(values: Any, rng: np.random.Generator) -> Any:
    return -values


def corruptors() -> Iterator[Operation]:
    for corruptor in [
        synth.MCARMasker(),
        synth.MARMasker(),
        synth.MNARMasker(),
        synth.BlockMasker(),
        synth.GaussianNoise(relative=True),
        synth.OutlierInjector(),
        synth.CategorySwapper(columns=slice(None)),
        synth.DistractorFeatures(n_redundant=2),
        synth.UnitError(factor=1000),
        synth.FunctionCorruptor(_negate, 0.1),
    ]:
        yield _fitting(corruptor, "fit_transform")
        yield _fitted(corruptor, "transform")
    # A random orthogonal matrix takes a time that is cubic in the columns.
    yield _fitting(synth.RandomRotation(), "fit_transform")._replace(any_width=False)
    yield _fitting(synth.CovariateShift(), "fit_resample")
    yield _fitting(synth.LabelShift(), "fit_resample")
    yield _fitted(synth.MNARMasker(), "propensity")
    yield _fitted(synth.MCARMasker(), "get_mask")
    yield _fitted(synth.MCARMasker(), "realized_rate")
    for kind, mechanisms in [
        (synth.LabelFlipper, ("uniform", "boundary", "instance")),
        (synth.ResponseContaminator, ("random", "leverage")),
    ]:
        for mechanism in mechanisms:
            yield _fitting(kind(mechanism=mechanism), "fit_resample", f", {mechanism}")


def models() -> Iterator[Operation]:
    lbfgs = {"solver": "lbfgs", "alpha": 0.01, "max_iter": 5, "random_state": 0}
    adam = {"solver": "adam", "alpha": 0.01, "max_iter": 2, "random_state": 0}
    classifier = synth.TorchMLPClassifier(**adam)
    regressor = synth.TorchMLPRegressor(**adam)
    yield _fitting(synth.TorchMLPClassifier(**lbfgs), "fit", ", 5 steps of lbfgs")
    yield _fitting(classifier, "fit", ", 2 epochs of adam")
    yield _fitting(classifier, "partial_fit", "", [0, 1, 2])
    yield _fitting(regressor, "fit", ", 2 epochs of adam")
    yield _fitted(classifier, "predict")
    yield _fitted(classifier, "predict_proba")
    yield _fitted(regressor, "predict")
    yield _fitting(
        synth.CorruptedTargetClassifier(DummyClassifier(), synth.LabelFlipper()), "fit"
    )
    yield _fitting(
        synth.CorruptedTargetRegressor(DummyRegressor(), synth.ResponseContaminator()),
        "fit",
    )


def studies() -> Iterator[Operation]:
    def of(function: Callable, *first: Any, **settings: Any) -> Operation:
        def prepare(X: Any, y: Any) -> Job:
            return partial(function, *first, X, y, **settings)

        return Operation(function.__name__, prepare)

    def difficulty(X: Any, y: Any) -> Job:
        sweep = {"param_name": "noise", "param_range": [0.1, 0.2], "n_repeats": 1}
        sweep["generator_params"] = {"n_samples": len(X), "n_features": X.shape[1]}
        return partial(synth.difficulty_curve, GaussianNB(), synth.make_margin, **sweep)

    def study(X: Any, y: Any) -> Job:
        design = {"corruptors": {"noise": synth.GaussianNoise()}, "apply_to": "test"}
        design |= {"grid": {"noise__scale": [0, 1]}, "cv": 2, "n_repeats": 1}
        return partial(synth.run_study, GaussianNB(), (X, y), **design)

    def audit(X: Any, y: Any) -> Job:
        settings = {"corruptors": [synth.OutlierInjector()], "n_repeats": 1}
        return partial(synth.audit, GaussianNB().fit(X, y), X, y, **settings)

    yield of(synth.train_validation_test_split)
    yield of(synth.compare_models, GaussianNB())
    sweep = {"corruptor": synth.GaussianNoise(), "param_range": [0, 1], "cv": 2}
    yield of(
        synth.robustness_curve, GaussianNB(), apply_to="both", n_repeats=1, **sweep
    )
    yield Operation("run_study", study)
    yield Operation("audit", audit, any_width=False)
    yield Operation("difficulty_curve", difficulty, takes_data=False)


def plots() -> Iterator[Operation]:
    def draw(plot: Callable, *args: Any) -> None:
        figure = Figure()
        plot(*args, ax=figure.subplots())
        figure.savefig(io.BytesIO())

    def boundaries(X: Any, y: Any) -> Job:
        return partial(draw, synth.plot_boundaries, GaussianNB().fit(X, y), X, y)

    yield Operation(
        "plot_dataset", lambda X, y: partial(draw, synth.plot_dataset, X, y)
    )
    yield Operation("plot_boundaries", boundaries, any_width=False, n_features=2)
    yield Operation(
        "plot_corruption",
        lambda X, y: partial(draw, synth.plot_corruption, synth.MCARMasker(), X, y),
    )


def provenance(path: Path) -> Iterator[Operation]:
    def recipe(X: Any) -> Any:
        params = {"n_samples": len(X), "n_features": X.shape[1]}
        corruptors = [synth.LabelFlipper(), synth.MCARMasker()]
        return synth.Recipe(synth.make_margin, params, corruptors)

    def load(X: Any, y: Any) -> Job:
        recipe(X).build().save(path)
        return partial(synth.load_dataset, path)

    for name, prepare in {
        "Recipe.build": lambda X, y: recipe(X).build,
        "Dataset.save": lambda X, y: partial(recipe(X).build().save, path),
        "Dataset.verify": lambda X, y: recipe(X).build().verify,
        "load_dataset": load,
    }.items():
        yield Operation(name, prepare, takes_data=False)


def operations(folder: Path) -> Iterator[Operation]:
    for group in (generators, truths, corruptors, models, studies, plots):
        yield from group()
    yield from provenance(folder / "dataset.zip")
