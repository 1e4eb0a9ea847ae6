"""The result of a robustness or difficulty curve."""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from sklearn_synth._sklearn import StrOptions, validate_params
from sklearn_synth.studies._folds import Overlap
from sklearn_synth.studies._plan import Plan, Results
from sklearn_synth.studies._report import Report
from sklearn_synth.studies._study import CONFIDENCE, compare_pairs

# The two sides' rates are printed if they differ by more than this, beyond chance.
_ALIKE = 0.02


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

    scores: pd.DataFrame
    param_name: str
    score_name: str
    description: str
    truths: tuple[str, ...] = ()
    test_train_ratio: float = 0.0
    reshuffled: bool = True
    overlap: Overlap | None = None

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

    @validate_params({"confidence": CONFIDENCE})
    def compare(self, a: str, b: str, *, confidence: float = 0.95) -> pd.DataFrame:
        """Estimate by how much one model's test score exceeds another's, per level.

        Folds share training rows, so their scores are correlated and a plain t
        interval is too narrow. This is the corrected resampled t interval of Nadeau
        and Bengio: over J folds, the variance of the paired differences is multiplied
        by ``1 / J + test_train_ratio``. A fold that recurs is averaged first, and
        counts once. There are fewer degrees of freedom than folds, and than groups.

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
        folds = zip(self.scores["repeat"], self.scores["fold"], strict=True)
        splits = None if self.reshuffled else {fold: fold[1] for fold in folds}
        overlap = self.overlap or Overlap(self.test_train_ratio, splits)
        measure, pair = "test_score", (a, b)
        return compare_pairs(self.scores, ["level"], measure, pair, overlap, confidence)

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


def as_curve(plan: Plan, results: Results, param_name: str, description: str) -> Curve:
    """Return the results of a study of one factor and one scorer as a curve."""
    places, measured = results.places, results.measured
    score_name = plan.experiment.scorers[0].name
    levels = pd.Series([condition.labels[param_name] for condition in plan.conditions])
    names = {"train": "train_score", f"test_{score_name}": "test_score"}
    rates = measured.filter(regex="^realized_").columns
    scores = places.assign(condition=places["condition"].map(levels)).join(
        measured[[*names, "fit_time", *rates]]
    )
    return Curve(
        scores=scores.rename(columns={"condition": "level", **names}),
        param_name=param_name,
        score_name=score_name,
        description=description + plan.note,
        truths=results.truths,
        test_train_ratio=results.overlap.test_train_ratio,
        reshuffled=plan.folds.reshuffled,
        overlap=results.overlap,
    )
