"""How the score of a model falls as the problem itself gets harder."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from sklearn_synth._random import (
    RandomStateLike,
    derive_generator,
    derive_seed,
    resolve_seed,
)
from sklearn_synth._sklearn import validate_params
from sklearn_synth._validation import COUNT, RANDOM_STATE
from sklearn_synth.studies._blame import blame
from sklearn_synth.studies._curve import Curve, Record, tabulate
from sklearn_synth.studies._data import Part, count_rows
from sklearn_synth.studies._levels import Level, check_levels
from sklearn_synth.studies._models import MODELS, SCORING, Lineup, name_models
from sklearn_synth.studies._parallel import run_tasks

_BAYES = "Bayes"
_N_TEST = 2000


@validate_params(
    {
        "models": MODELS,
        "generator": [callable],
        "param_name": [str],
        "param_range": ["array-like"],
        "generator_params": [Mapping, None],
        "n_repeats": [COUNT],
        "n_test": [COUNT, None],
        "scoring": SCORING,
        "n_jobs": [Integral, None],
        "random_state": RANDOM_STATE,
    },
    prefer_skip_nested_validation=False,
)
def difficulty_curve(
    models: Any,
    generator: Callable[..., Any],
    *,
    param_name: str,
    param_range: Iterable[Any],
    generator_params: Mapping[str, Any] | None = None,
    n_repeats: int = 5,
    n_test: int | None = None,
    scoring: Any = None,
    n_jobs: int | None = None,
    random_state: RandomStateLike = None,
) -> Curve:
    """Score models on fresh samples as one parameter of a generator varies.

    Each repeat has one seed for all levels, so levels differ by the parameter alone.
    Models are trained on the generator's ``n_samples`` rows, and tested on other rows
    of the same problem. If the generator has a truth that predicts, it is scored on
    those rows too, as the model "Bayes".

    Parameters
    ----------
    models : estimator or dict of str to estimator
        The models, which are cloned. Whatever is unseeded gets a seed for each repeat.
    generator : callable
        A ``make_*`` function of this library or of scikit-learn, or any function that
        takes ``n_samples`` and ``random_state`` and returns X and y.
    param_name : str
        The generator's parameter to vary. "n_samples" gives a learning curve.
    param_range : sequence
        The levels: values of `param_name`.
    generator_params : dict, default=None
        Other arguments of the generator.
    n_repeats : int, default=5
        Number of independent pairs of a training and a test sample.
    n_test : int, default=None
        Rows in a test sample. By default 2,000; a time series is tested on a second
        run over the same times.
    scoring : str or callable, default=None
        One scikit-learn scorer; by default accuracy or R².
    n_jobs : int, default=None
        Number of joblib workers. For a cluster, call this function within
        ``joblib.parallel_config(backend="dask")``.
    random_state : int, RandomState, Generator or None, default=None
        Seed of the samples and the unseeded models.

    Returns
    -------
    curve : Curve
        The score of every fit, with methods to summarize, compare and plot them.

    See Also
    --------
    robustness_curve : Corrupt given data instead.

    Notes
    -----
    Another seed may give another problem, as in
    :func:`~sklearn.datasets.make_classification`. So a generator without a truth is
    called once for the training and the test rows, which are then divided at random.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> from sklearn_synth import difficulty_curve, make_moons
    >>> curve = difficulty_curve(
    ...     SVC(C=10), make_moons, param_name="noise", param_range=[0.1, 0.35],
    ...     random_state=0,
    ... )
    >>> curve.summary()["test_mean"].round(2)
    model  level
    SVC    0.10     1.00
           0.35     0.88
    Bayes  0.10     1.00
           0.35     0.89
    Name: test_mean, dtype: float64
    """
    levels = check_levels(param_range)
    seed = resolve_seed(random_state)
    params = dict(generator_params or {})
    source = _Source(generator, params, param_name, levels, n_test, seed)
    source.check()
    # Every level is tried before any model is fitted.
    truths = [source.draw(0, level)[2] for level in levels]
    models = name_models(models)
    has_bayes = all(hasattr(truth, "predict") for truth in truths)
    if has_bayes and _BAYES in models:
        raise ValueError(
            f"The name {_BAYES!r} is kept for the generator's truth. Rename that model."
        )
    lineup = Lineup.check(models | ({_BAYES: truths[0]} if has_bayes else {}), scoring)

    tasks = [
        (lineup, source, has_bayes, repeat, level)
        for repeat in range(n_repeats)
        for level in levels
    ]
    return Curve(
        scores=tabulate(run_tasks(_run_sample, tasks, n_jobs), lineup.models, levels),
        param_name=param_name,
        score_name=lineup.score_name,
        description=getattr(generator, "__name__", "Generated data"),
        truths=lineup.truths,
    )


@dataclass(frozen=True)
class _Source:
    """Training and test samples from a generator."""

    generator: Callable[..., Any]
    params: dict[str, Any]
    param_name: str
    levels: list[Level]
    n_test: int | None
    seed: int

    def check(self) -> None:
        for name in ("random_state", "return_truth"):
            if name == self.param_name or name in self.params:
                raise ValueError(
                    f"The study sets the generator's {name}; leave it out of "
                    "param_name and generator_params."
                )
        if self.param_name in self.params:
            raise ValueError(
                f"{self.param_name!r} is both param_name and in generator_params."
            )
        signature = inspect.signature(self.generator)
        try:
            signature.bind(**self._arguments(0, self.levels[0]))
        except TypeError as error:
            raise ValueError(
                f"Cannot call the generator with param_name, generator_params and "
                f"random_state: {error}. It takes {list(signature.parameters)}."
            ) from error

    def draw(self, repeat: int, level: Level) -> tuple[Part, Part, Any]:
        """Return a training sample, a test sample, and the truth or None."""
        arguments = self._arguments(repeat, level)
        parameters = inspect.signature(self.generator).parameters
        with blame(f"The generator failed {self.locate(repeat, level)}"):
            if "return_truth" not in parameters:
                return *self._divide(arguments, parameters, repeat), None
            X, y, *_, truth = self.generator(**arguments, return_truth=True)
            default = count_rows(X) if hasattr(truth, "components_") else _N_TEST
            seed = derive_seed(self.seed, "test", repeat)
            test = truth.sample(self.n_test or default, random_state=seed)
            return Part(X, y), Part(*test), truth

    def locate(self, repeat: int, level: Level) -> str:
        return f"at level {self.param_name}={level.label}, repeat {repeat}"

    def _arguments(self, repeat: int, level: Level) -> dict[str, Any]:
        seed = derive_seed(self.seed, "train", repeat)
        return {**self.params, self.param_name: level.value, "random_state": seed}

    def _divide(
        self, arguments: dict[str, Any], parameters: Mapping[str, Any], repeat: int
    ) -> tuple[Part, Part]:
        default = getattr(parameters.get("n_samples"), "default", None)
        n_train: Any = arguments.get("n_samples", default)
        sizes = [n_train]
        if self.param_name == "n_samples":
            # One draw serves all levels, since the problem may change with its size.
            sizes = [level.value for level in self.levels]
        if not all(isinstance(size, int | np.integer) and size > 0 for size in sizes):
            raise ValueError(
                "A generator without a truth needs n_samples as one positive integer, "
                f"in generator_params or by default; got {sizes}."
            )
        n_test = self.n_test or _N_TEST
        n_rows = max(sizes) + n_test
        data = Part.check(*self.generator(**arguments | {"n_samples": n_rows})[:2])
        if count_rows(data.X) != n_rows:
            raise ValueError(f"n_samples={n_rows} gave {count_rows(data.X)} rows.")
        rows = derive_generator(self.seed, "test", repeat).permutation(n_rows)
        return data.take(rows[n_test : n_test + n_train]), data.take(rows[:n_test])


def _run_sample(
    lineup: Lineup, source: _Source, has_bayes: bool, repeat: int, level: Level
) -> list[Record]:
    train, test, truth = source.draw(repeat, level)
    if has_bayes:
        lineup = replace(lineup, models=lineup.models | {_BAYES: truth})
    seed = derive_seed(source.seed, "models", repeat)
    where = source.locate(repeat, level)
    records = []
    for name in lineup.models:
        fit = lineup.fit(name, train, seed, where)
        score = lineup.score(name, fit.model, test, where)
        place = name, level.label, repeat, 0
        records.append(Record(*place, fit.train_score, score, fit.seconds))
    return records
