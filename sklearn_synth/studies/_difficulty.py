"""How the score of a model falls as the problem itself gets harder."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any

from sklearn_synth._random import RandomStateLike, resolve_seed
from sklearn_synth._scoring import SCORING
from sklearn_synth._sklearn import validate_params
from sklearn_synth._validation import COUNT, RANDOM_STATE
from sklearn_synth.studies._curve import Curve, as_curve
from sklearn_synth.studies._grid import Grid
from sklearn_synth.studies._models import MODELS
from sklearn_synth.studies._plan import make_plan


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
    }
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
    those rows too, as the model "Bayes", under the
    :ref:`best rule for the scorer <study_ceilings>`.

    Parameters
    ----------
    models : estimator or dict of str to estimator
        The models, which are cloned. Whatever is unseeded gets a seed for each repeat.
    generator : callable
        A ``make_*`` function of this library or of scikit-learn, or any function that
        takes ``n_samples`` and ``random_state`` and returns X and y.
    param_name : str
        The generator's parameter to vary. "n_samples" gives a learning curve. With
        a generator of this library, its levels are nested samples of one truth.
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
    run_study : Several factors, scorers and metrics at once.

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
           0.35     0.87
    Bayes  0.10     1.00
           0.35     0.89
    Name: test_mean, dtype: float64
    """
    if param_name in (generator_params or ()):
        raise ValueError(f"{param_name!r} is both param_name and in generator_params.")
    plan = make_plan(
        models,
        generator,
        Grid({param_name: param_range}, "param_range"),
        resolve_seed(random_state),
        params=generator_params,
        scoring=scoring,
        n_repeats=n_repeats,
        n_test=n_test,
        train_scores=True,
    )
    return as_curve(plan, plan.run(n_jobs), param_name, plan.experiment.source.name)
