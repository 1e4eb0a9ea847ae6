"""Studies of one factor and one scorer: more and more damage, or a harder problem."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal

import pandas as pd

from sklearn_synth._frames import are_equal
from sklearn_synth._random import RandomStateLike, resolve_seed
from sklearn_synth._sklearn import HasMethods, StrOptions, validate_params
from sklearn_synth.corruption._chains import chain_name, flatten
from sklearn_synth.studies._damage import SIDES
from sklearn_synth.studies._design import CONSTRAINTS, Design
from sklearn_synth.studies._engine import Cell
from sklearn_synth.studies._grid import Grid
from sklearn_synth.studies._run_study import run_design
from sklearn_synth.studies._study import Report, Study

# The two sides' rates are printed if they differ by more than this, beyond chance.
_ALIKE = 0.02


class Curve(Report):
    """Scores of models over the levels of one parameter.

    It comes from :func:`robustness_curve` or :func:`difficulty_curve`, and names no
    best level: a level is a condition to study, not a setting to tune.

    Parameters
    ----------
    study : Study
        A study of one factor and one scorer, with training scores.

    Attributes
    ----------
    study : Study
        The study of which this is a view. It has standard errors, and tables for a
        paper.
    scores : DataFrame
        One row for each ``model``, ``level``, ``repeat`` and ``fold``, with
        ``train_score`` (on the data trained on, corrupted or not), ``test_score``,
        ``fit_time`` in seconds and, if the corruptor has a rate, ``realized_rate``.
        With damage on both sides, ``realized_rate_train`` and ``realized_rate_test``
        give that of each. ``realized_rate_all_cells`` is the share of all cells of X,
        also those that the corruptor leaves alone. A chain has such columns for each
        step. Levels that are not all numbers appear as text.
    param_name : str
        The parameter that was varied.
    score_name : str
        The scorer. Higher is better; a name with "neg\\_" is a negated loss.
    description : str
        What was corrupted or generated.
    truths : tuple of str
        The models that are a generator's truth.
    test_train_ratio : float
        Test rows per training row of a fold; 0 if the samples are independent.
    reshuffled : bool
        Whether each repeat drew its folds or samples anew.
    overlap : object
        Which folds recur, for :meth:`compare`.

    Examples
    --------
    >>> from sklearn.linear_model import HuberRegressor, LinearRegression
    >>> from sklearn_synth import ResponseContaminator, make_curve, robustness_curve
    >>> X, y = make_curve(200, shape="linear", random_state=0)
    >>> curve = robustness_curve(
    ...     {"least squares": LinearRegression(), "Huber": HuberRegressor()}, X, y,
    ...     corruptor=ResponseContaminator(), param_range=[0, 0.1], apply_to="train",
    ...     random_state=0,
    ... )
    >>> curve
    ResponseContaminator on training data: mean test r2
    rate  least squares  Huber
    0.0           0.992  0.992
    0.1          -0.882  0.992
    >>> curve.compare("Huber", "least squares").loc[[0.1]].round(2)
           difference   low  high  p_value
    level
    0.1          1.87  1.39  2.36      0.0
    >>> ax = curve.plot()
    """

    def __init__(self, study: Study) -> None:
        self.study, self.param_name = study, study.factors[0]
        test, train = study.measures
        self.score_name = test.removeprefix("test_")
        self.description, self.truths = study.description, study.truths
        self.overlap, self.reshuffled = study.overlap, study.overlap.reshuffled
        self.test_train_ratio = study.overlap.test_train_ratio
        first = ["model", self.param_name, "repeat", "fold", train, test, "fit_time"]
        scores = study.scores[first].join(study.scores.filter(regex="^realized_"))
        names = {self.param_name: "level", train: "train_score", test: "test_score"}
        self.scores = scores.rename(columns=names)

    def summary(self) -> pd.DataFrame:
        """Average the scores over repeats and folds.

        Returns
        -------
        summary : DataFrame
            Indexed by ``model`` and ``level``, with ``test_mean``, ``test_std``,
            ``train_mean``, ``train_std`` and the means of any realised
            rates. The deviations are those of single fits. A NaN score
            makes its mean NaN: dropping it would average models over different folds.
        """
        grouped = self.scores.groupby(["model", "level"], sort=False)
        columns = {}
        for side in ("test", "train"):
            scores = grouped[f"{side}_score"]
            complete = scores.count() == scores.size()
            columns[f"{side}_mean"] = scores.mean().where(complete)
            columns[f"{side}_std"] = scores.std().where(complete)
        rates = self.scores.filter(regex="^realized_").columns
        return pd.DataFrame(columns | {rate: grouped[rate].mean() for rate in rates})

    def compare(self, a: str, b: str, *, confidence: float = 0.95) -> pd.DataFrame:
        """Estimate by how much one model's test score exceeds another's, per level.

        The interval is the paired one that :meth:`Study.compare` describes.

        Parameters
        ----------
        a, b : str
            Names of two models. The difference is positive where `a` is better.
        confidence : float, default=0.95
            Coverage of each level's interval, with no allowance for their number.

        Returns
        -------
        differences : DataFrame
            Indexed by ``level``, with the mean ``difference``, its interval from
            ``low`` to ``high``, and the two-sided ``p_value``. With a single split
            there is no interval, and the last three are NaN.
        """
        return self.study.compare(a, b, confidence=confidence).rename_axis("level")

    @validate_params({"score": [StrOptions({"test", "train"})], "legend": ["boolean"]})
    def plot(
        self,
        ax: Any = None,
        *,
        score: Literal["test", "train"] = "test",
        legend: bool = True,
    ) -> Any:
        """Draw each model's mean score, with a band or bar of one standard deviation.

        A truth is dashed. A negated loss is drawn as the loss.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.
        score : {"test", "train"}, default="test"
            Which score to draw.
        legend : bool, default=True
            Whether to add a legend.

        Returns
        -------
        ax : matplotlib Axes
            The axes drawn on.
        """
        from sklearn_synth.plotting._results import draw_study

        x, y = self.param_name, f"{score}_{self.score_name}"
        estimates = self.summary()[[f"{score}_mean", f"{score}_std"]]
        estimates.columns, estimates.index.names = ["mean", "std. dev."], ["model", x]
        return draw_study(
            estimates, x, y, [], self.truths, self.description, ax, legend
        )

    def _report(self) -> tuple[str, pd.DataFrame]:
        names, levels = self.scores["model"].unique(), self.scores["level"].unique()
        table = self.summary()["test_mean"].unstack("model").reindex(levels)[names]
        for column in self.scores.filter(regex="^realized_.*_train$"):
            sides = [column, f"{column.removesuffix('train')}test"]
            levels_of_rows = self.scores["level"]
            gaps = (self.scores[sides[1]] - self.scores[column]).groupby(levels_of_rows)
            if (abs(gaps.mean()) > _ALIKE + 2 * gaps.sem().fillna(0)).any():
                table = table.join(self.scores[sides].groupby(levels_of_rows).mean())
        heading = f"{self.description}: mean test {self.score_name}"
        return heading, table.rename_axis(index=None, columns=self.param_name)


@validate_params(
    CONSTRAINTS
    | {
        "corruptor": [HasMethods(["get_params"]), list, tuple],
        "apply_to": [StrOptions(set(SIDES))],
        "param_name": [str, None],
    }
)
def robustness_curve(
    models: Any,
    X: Any,
    y: Any,
    *,
    corruptor: Any,
    param_range: Iterable[Any],
    apply_to: Literal["train", "test", "both"],
    param_name: str | None = None,
    cv: Any = None,
    n_repeats: int = 3,
    groups: Any = None,
    scoring: Any = None,
    n_jobs: int | None = None,
    random_state: RandomStateLike = None,
) -> Curve:
    """Cross-validate models on data that is corrupted more and more.

    All models see the same corrupted data. All levels share their folds and seeds, so
    the differences between models and between levels are paired. The models are fitted
    anew; for a model that is fitted already, use :func:`audit`.

    Parameters
    ----------
    models : estimator or dict of str to estimator
        The models, which are cloned. A search is tuned on the corrupted training
        fold. Whatever is unseeded, at any depth, gets a seed for each repeat and fold.
        A truth is scored as the best model for the test rows as damaged.
    X : array-like, sparse matrix or data frame of length n_samples
        The clean features.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
        The clean target.
    corruptor : estimator, or list or Pipeline of them
        A corruptor of features, of the target or of rows, or a chain of them. It gets
        a seed for each repeat and fold; a seed of its own is mixed into those.
    param_range : sequence
        The levels: values of `param_name`.
    apply_to : {"train", "test", "both"}
        The side of each fold to corrupt. It has no default, because it decides the
        question: learning from bad data, or being deployed on it. With "test", a
        model is fitted once for all levels. A corruptor that adds columns needs "both".
    param_name : str, default=None
        The corruptor's parameter to vary; by default its strength, such as ``rate``.
        In a chain, that is set on every step that has it, and ``step__parameter`` on
        one step alone.
    cv : int, splitter or iterable of (train, test), default=None
        An integer gives that many shuffled folds, stratified for classifiers, that
        keep `groups` whole. Those, and the folds of a splitter that shuffles without
        a seed, are drawn anew in each repeat. None means five, or a
        :class:`~sklearn.model_selection.TimeSeriesSplit` for a
        :ref:`plain series <study_folds>`.
    n_repeats : int, default=3
        Number of rounds of cross-validation, each with new corruption.
    groups : array-like of shape (n_samples,), default=None
        Group labels, for `cv` and for any splitter inside a model that needs them.
    scoring : str or callable, default=None
        One scikit-learn scorer; by default accuracy or R².
    n_jobs : int, default=None
        Number of joblib workers. For a cluster, call this function within
        ``joblib.parallel_config(backend="dask")``.
    random_state : int, RandomState, Generator or None, default=None
        Seed of the folds, the corruption and the unseeded models.

    Returns
    -------
    curve : Curve
        The score of every fit, with methods to summarize, compare and plot them.

    See Also
    --------
    difficulty_curve : Vary a parameter of the generator instead.
    run_study : Several factors, scorers and metrics at once.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn_synth import LabelFlipper, make_xor, robustness_curve
    >>> X, y = make_xor(300, random_state=0)
    >>> models = {"1-NN": KNeighborsClassifier(1), "15-NN": KNeighborsClassifier(15)}
    >>> curve = robustness_curve(
    ...     models, X, y, corruptor=LabelFlipper(), param_range=[0, 0.3],
    ...     apply_to="train", random_state=0,
    ... )
    >>> bool(curve.compare("15-NN", "1-NN").loc[0.3, "low"] > 0)
    True
    """
    param_name = param_name or _strength(corruptor)
    options, seed = {"cv": cv, "groups": groups}, resolve_seed(random_state)
    grid = Grid({param_name: param_range}, "param_range")
    damage = {"": corruptor}, {"": apply_to}
    design = Design(models, (X, y), options, grid, scoring, n_repeats, seed, *damage)
    if _is_flat(design):
        raise ValueError(
            f"Every level of {param_name!r} gives the same data with {corruptor!r}. "
            "Widen param_range, or name another param_name."
        )
    study = run_design(design, n_jobs)
    what = f"{chain_name(corruptor)} on {SIDES[apply_to]} data"
    description = study.description.replace("Cross-validation", what)
    return Curve(replace(study, description=description))


def _strength(corruptor: Any) -> str:
    names = {getattr(step, "strength_parameter", None) for step in flatten(corruptor)}
    if len(names) != 1 or (name := names.pop()) is None:
        raise ValueError(
            f"param_name must name a parameter of {chain_name(corruptor)} to vary, as "
            "no single one sets its strength."
        )
    return name


def _is_flat(design: Design) -> bool:
    """Tell whether there are several levels, and in every fold they give equal rows."""
    jobs = design.cells.values()
    for fold in design.source:
        cells = (Cell(design, fold, job) for job in jobs)
        levels = ([*cell.train[:2], *cell.test[:2]] for cell in cells)
        first = next(levels)
        if len(jobs) == 1 or not all(all(map(are_equal, first, o)) for o in levels):
            return False
    return True


@validate_params(CONSTRAINTS)
def difficulty_curve(
    models: Any,
    generator: Callable[..., Any],
    *,
    param_name: str,
    param_range: Iterable[Any],
    generator_params: Mapping[str, Any] | None = None,
    n_repeats: int = 5,
    n_test: int | None = None,
    test_rows: Literal["redraw", "split", "returned"] | None = None,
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
        takes ``random_state`` and returns X and y.
    param_name : str
        The generator's parameter to vary. "n_samples" gives a learning curve. With
        a generator of this library, its levels are nested samples of one truth.
    param_range : sequence
        The levels: values of `param_name`.
    generator_params : dict, default=None
        Other arguments of the generator. If it has a ``problem_seed`` that you do not
        set, each repeat is :ref:`a new problem <study_problems>`.
    n_repeats : int, default=5
        Number of independent pairs of a training and a test sample.
    n_test : int, default=None
        Rows in a test sample. By default 2,000; a time series is tested on a second
        run over the same times.
    test_rows : {"redraw", "split", "returned"}, default=None
        Where the test rows come from, as in :func:`run_study`. Your own generator needs
        it, unless it has a truth.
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
    options = {"params": generator_params, "n_test": n_test, "test_rows": test_rows}
    grid = Grid({param_name: param_range}, "param_range")
    seed = resolve_seed(random_state)
    design = Design(models, generator, options, grid, scoring, n_repeats, seed)
    return Curve(run_design(design, n_jobs))
