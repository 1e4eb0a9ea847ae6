"""The result of a robustness or difficulty curve."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from sklearn_synth._sklearn import Interval, StrOptions, validate_params
from sklearn_synth.studies._levels import Level
from sklearn_synth.studies._report import Report


class Record(NamedTuple):
    """One row of `Curve.scores`."""

    model: str
    level: Any
    repeat: int
    fold: int
    train_score: float
    test_score: float
    fit_time: float
    realized_rate: float | None = None


def tabulate(
    results: Iterable[list[Record]], names: Iterable[str], levels: Sequence[Level]
) -> pd.DataFrame:
    """Return the records with models and levels in the order they were given."""
    model_rank = {name: rank for rank, name in enumerate(names)}
    level_rank = {level.label: rank for rank, level in enumerate(levels)}
    records = [record for result in results for record in result]
    records.sort(
        key=lambda record: (model_rank[record.model], level_rank[record.level])
    )
    if undefined := [record for record in records if np.isnan(record.test_score)]:
        first = undefined[0]
        warnings.warn(
            f"{len(undefined)} of {len(records)} test scores are NaN, and so is every "
            f"mean that includes one. The first is model {first.model!r} at level "
            f"{first.level}, repeat {first.repeat}, fold {first.fold}. Use larger or "
            "stratified test parts, or another scorer.",
            stacklevel=4,
        )
    scores = pd.DataFrame(records)
    has_rate = records[0].realized_rate is not None
    return scores if has_rate else scores.drop(columns="realized_rate")


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Report):
    """Scores of models over the levels of one parameter.

    It comes from :func:`robustness_curve` or :func:`difficulty_curve`, and names no
    best level: a level is a condition to study, not a setting to tune.

    Attributes
    ----------
    scores : DataFrame
        One row for each ``model``, ``level``, ``repeat`` and ``fold``, with
        ``train_score`` (on the data trained on, corrupted or not), ``test_score``,
        ``fit_time`` in seconds and, if the corruptor has a rate, ``realized_rate``.
        Levels that are not all numbers appear as text.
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
        Whether each repeat had new folds or samples.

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

    scores: pd.DataFrame
    param_name: str
    score_name: str
    description: str
    truths: tuple[str, ...] = ()
    test_train_ratio: float = 0.0
    reshuffled: bool = True

    def summary(self) -> pd.DataFrame:
        """Average the scores over repeats and folds.

        Returns
        -------
        summary : DataFrame
            Indexed by ``model`` and ``level``, with ``test_mean``, ``test_std``,
            ``train_mean``, ``train_std`` and, if there is one, the mean
            ``realized_rate``. The deviations are those of single fits. A NaN score
            makes its mean NaN: dropping it would average models over different folds.
        """
        grouped = self.scores.groupby(["model", "level"], sort=False)
        columns = {}
        for side in ("test", "train"):
            scores = grouped[f"{side}_score"]
            complete = scores.count() == scores.size()
            columns[f"{side}_mean"] = scores.mean().where(complete)
            columns[f"{side}_std"] = scores.std().where(complete)
        if "realized_rate" in self.scores:
            columns["realized_rate"] = grouped["realized_rate"].mean()
        return pd.DataFrame(columns)

    @validate_params(
        {"confidence": [Interval(Real, 0, 1, closed="neither")]},
        prefer_skip_nested_validation=True,
    )
    def compare(self, a: str, b: str, *, confidence: float = 0.95) -> pd.DataFrame:
        """Estimate by how much one model's test score exceeds another's, per level.

        Folds share training rows, so their scores are correlated and a plain t
        interval is too narrow. This is the corrected resampled t interval of Nadeau
        and Bengio: over J folds, the variance of the paired differences is multiplied
        by ``1 / J + test_train_ratio``. Repeats of the same fold are averaged first,
        and count once.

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
        differences = self._test_scores(a) - self._test_scores(b)
        table = differences.unstack(["repeat", "fold"]).loc[self.scores.level.unique()]
        values = table.to_numpy()
        if not self.reshuffled:
            by_fold = table.columns.get_level_values("fold")
            folds = [values[:, by_fold == fold] for fold in by_fold.unique()]
            values = np.column_stack([fold.mean(axis=1) for fold in folds])
        n_pairs, mean = values.shape[1], values.mean(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            variance = ((values - mean[:, None]) ** 2).sum(axis=1) / (n_pairs - 1)
            error = np.sqrt(variance * (1 / n_pairs + self.test_train_ratio))
            statistic = np.where(mean == 0, 0, abs(mean) / error)
        reach = stats.t.ppf((1 + confidence) / 2, n_pairs - 1) * error
        columns = {"difference": mean, "low": mean - reach, "high": mean + reach}
        p_value = 2 * stats.t.sf(statistic, n_pairs - 1)
        return pd.DataFrame(columns | {"p_value": p_value}, index=table.index)

    @validate_params(
        {"score": [StrOptions({"test", "train"})], "legend": ["boolean"]},
        prefer_skip_nested_validation=True,
    )
    def plot(
        self,
        ax: Any = None,
        *,
        score: Literal["test", "train"] = "test",
        legend: bool = True,
    ) -> Any:
        """Draw each model's mean score, with a band or bar of one standard deviation.

        A truth is dashed and black. A negated loss is drawn as the loss.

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
        from sklearn_synth.plotting._curve import draw_curve

        return draw_curve(self, score, ax, legend)

    def _test_scores(self, name: str) -> pd.Series:
        rows = self.scores[self.scores["model"] == name]
        if rows.empty:
            names = list(self.scores["model"].unique())
            raise ValueError(f"There is no model {name!r}; the models are {names}.")
        return rows.set_index(["level", "repeat", "fold"])["test_score"]

    def _report(self) -> tuple[str, pd.DataFrame]:
        names, levels = self.scores["model"].unique(), self.scores["level"].unique()
        table = self.summary()["test_mean"].unstack("model").loc[levels, names]
        heading = f"{self.description}: mean test {self.score_name}"
        return heading, table.rename_axis(index=None, columns=self.param_name)
