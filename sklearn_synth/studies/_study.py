"""The result of a study."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from sklearn_synth._sklearn import Interval, validate_params
from sklearn_synth.studies._damage import ALL_CELLS
from sklearn_synth.studies._folds import Overlap
from sklearn_synth.studies._report import Report, digits

CONFIDENCE = [Interval(Real, 0, 1, closed="neither")]


@dataclass(frozen=True, eq=False, repr=False)
class Study(Report):
    """The result of :func:`run_study`.

    Attributes
    ----------
    scores : DataFrame
        One row for each ``model``, condition (a column per factor), ``repeat`` and
        ``fold``. It has ``test_<scorer>``, a column per metric, ``realized_<name>`` for
        each corruptor with a rate, and ``fit_time`` in seconds. A corruptor of both
        sides also has ``realized_<name>_train`` and ``realized_<name>_test``. A rate
        counts the cells that the corruptor can change; ``realized_<name>_all_cells`` is
        the share of all cells of X on the damaged sides. Unless failures are raised,
        ``error`` holds their messages. The levels of a factor appear as text unless all
        are numbers.
    factors : tuple of str
        The names in the grid.
    measures : tuple of str
        The columns of scorers and metrics. The first is the default of `compare` and
        `plot`: a metric, if the study had some and no ``scoring``.
    description : str
        What data the study used.
    truths : tuple of str
        The models that are a truth.
    ceilings : tuple of str
        The measures by which no model can beat a truth, except by chance.
    overlap : object
        How far the folds share rows, for the standard errors.

    Examples
    --------
    >>> from sklearn.linear_model import HuberRegressor, LinearRegression
    >>> from sklearn_synth import ResponseContaminator, make_curve, run_study
    >>> study = run_study(
    ...     {"least squares": LinearRegression(), "Huber": HuberRegressor()},
    ...     make_curve(200, shape="linear", random_state=0),
    ...     corruptors={"outliers": ResponseContaminator()}, apply_to="train",
    ...     grid={"outliers__rate": [0, 0.1]}, random_state=0,
    ... )
    >>> study.summary()[["test_r2_mean", "test_r2_se"]].round(2)
                                  test_r2_mean  test_r2_se
    model         outliers__rate
    least squares 0.0                     0.99         0.0
                  0.1                    -0.85         0.2
    Huber         0.0                     0.99         0.0
                  0.1                     0.99         0.0
    >>> bool(study.compare("Huber", "least squares").loc[0.1, "low"] > 1)
    True
    >>> ax = study.plot()
    """

    scores: pd.DataFrame
    factors: tuple[str, ...]
    measures: tuple[str, ...]
    description: str
    truths: tuple[str, ...] = ()
    ceilings: tuple[str, ...] = ()
    overlap: Overlap = field(default_factory=Overlap)

    def summary(self) -> pd.DataFrame:
        """Average over repeats and folds, with standard errors.

        Folds of given data share training rows, so the standard errors have the
        correction that :meth:`Curve.compare` describes. A NaN makes its mean NaN:
        dropping it would average models over different folds.

        Returns
        -------
        summary : DataFrame
            Indexed by ``model`` and the factors, with ``<measure>_mean`` and
            ``<measure>_se``, the mean realised rates and ``fit_time`` and, if failures
            were recorded, ``n_failed``. Export it with ``to_csv`` or ``to_latex``.
        """
        keys = ["model", *self.factors]
        indexed = self.scores.set_index([*keys, "repeat", "fold"])
        columns: dict[str, pd.Series] = {}
        for measure in self.measures:
            estimates = self.overlap.estimate(indexed[measure])
            columns |= {f"{measure}_{name}": estimates[name] for name in ("mean", "se")}
        others = indexed.drop(columns=[*self.measures, "error"], errors="ignore")
        summary = pd.DataFrame(columns).join(others.groupby(keys, sort=False).mean())
        if "error" in indexed:
            summary["n_failed"] = indexed["error"].notna().groupby(keys).sum()
        if self.factors:
            # With its levels in the rows' order, the index counts as sorted for `loc`.
            columns_of_index = map(summary.index.get_level_values, keys)
            codes, levels = zip(*map(pd.factorize, columns_of_index), strict=True)
            summary.index = pd.MultiIndex(levels, codes, names=keys)
        return summary

    @validate_params({"y": [str, None], "confidence": CONFIDENCE})
    def compare(
        self, a: str, b: str, *, y: str | None = None, confidence: float = 0.95
    ) -> pd.DataFrame:
        """Estimate by how much one model's measure exceeds another's, per condition.

        The interval is the paired one that :meth:`Curve.compare` describes.

        Parameters
        ----------
        a, b : str
            Names of two models. The difference is `a` less `b`.
        y : str, default=None
            One of `measures`; by default the first.
        confidence : float, default=0.95
            Coverage of each interval, with no allowance for their number.

        Returns
        -------
        differences : DataFrame
            Indexed by the factors, with the mean ``difference``, its interval from
            ``low`` to ``high``, and the two-sided ``p_value``. With a single split
            there is no interval, and the last three are NaN.
        """
        y = self._column(y, self.measures)
        scores, factors = self.scores, self.factors
        if not factors:
            scores, factors = scores.assign(measure=y), ("measure",)
        return compare_pairs(scores, factors, y, (a, b), self.overlap, confidence)

    @validate_params(
        {"x": [str, None], "y": [str, None], "col": [str, None], "legend": ["boolean"]}
    )
    def plot(
        self,
        x: str | None = None,
        y: str | None = None,
        col: str | None = None,
        *,
        ax: Any = None,
        legend: bool = True,
    ) -> Any:
        """Draw each model's mean, with a band or bar of one standard error.

        A truth is dashed, and a negated loss is drawn as the loss. No factor is
        averaged away: there is a panel for each combination of those other than `x`.

        Parameters
        ----------
        x : str, default=None
            The factor along the horizontal axis; by default the last that is not `col`.
        y : str, default=None
            One of `measures`, a realised rate or "fit_time"; by default the first
            measure.
        col : str, default=None
            The factor that varies from one column of panels to the next.
        ax : matplotlib Axes or array of them, default=None
            Where to draw, one for each panel; by default in a new figure.
        legend : bool, default=True
            Whether to add a legend, beside the panels.

        Returns
        -------
        ax : matplotlib Axes or ndarray of them
            The axes drawn on: a flat array if there are several panels.
        """
        from sklearn_synth.plotting._results import draw_study

        keys = ["model", *self.factors, "repeat", "fold"]
        others = self.scores.columns.drop(
            [*keys, *self.measures, "error"], errors="ignore"
        )
        y = self._column(y, [*self.measures, *others])
        for name, factor in [("x", x), ("col", col)]:
            if factor is not None and (factor not in self.factors or x == col):
                raise ValueError(
                    f"{name} must be one of the factors {list(self.factors)}, with x "
                    f"and col different; got {factor!r}."
                )
        rest = [factor for factor in self.factors if factor not in (x, col)]
        x = x or (rest.pop() if rest else None)
        estimates = self.overlap.estimate(self.scores.set_index(keys)[y])
        estimates = estimates[["mean", "se"]].set_axis(["mean", "std. error"], axis=1)
        truths = self.truths if y in self.ceilings else ()
        panels = [*rest, col] if col else rest
        return draw_study(estimates, x, y, panels, truths, self.description, ax, legend)

    def _column(self, y: str | None, choices: Sequence[str]) -> str:
        for name in [y or self.measures[0], f"test_{y}"]:
            if name in choices:
                return name
        raise ValueError(f"y must be one of {list(choices)}, got {y!r}.")

    def _report(self) -> tuple[str, pd.DataFrame]:
        summary, tables = self.summary(), {}
        for measure in self.measures:
            pairs = summary[[f"{measure}_mean", f"{measure}_se"]].itertuples(
                index=False
            )
            tables[measure] = pd.Series([_estimate(*p) for p in pairs], summary.index)
        cells = pd.concat(tables, names=[None])
        rows, models = cells.index.droplevel("model"), self.scores["model"].unique()
        table = cells.unstack("model", "-").reindex(rows.unique())[models]
        what = "mean"
        if len(self.measures) == 1 and self.factors:
            table, what = table.droplevel(0), f"mean {self.measures[0]}"
        heading = f"{self.description}: {what} ± standard error"
        for column in self.scores.columns[self.scores.columns.str.endswith(ALL_CELLS)]:
            if (shares := self._unequal_shares(column)) is not None:
                table = table.join(shares)
        if "n_failed" in summary and (n_failed := summary["n_failed"].sum()):
            heading += (
                f" ({n_failed} of {len(self.scores)} failed; see scores['error'])"
            )
        return heading, table.rename_axis(columns=None)

    def _unequal_shares(self, column: str) -> pd.Series | None:
        """Return a share of all cells, if equal rates would hide that it differs."""
        rate = column.removesuffix(ALL_CELLS)
        if not self.factors or rate not in self.scores:
            return None
        means = self.scores.groupby(list(self.factors))[[rate, column]].mean()
        reach = means[column] / means[rate]  # the share of cells that could change
        return means[column] if reach.max() > 1.1 * reach.min() else None


def _estimate(mean: float, error: float) -> str:
    if np.isnan(mean):
        return "-"
    if np.isnan(error):
        return digits(mean)
    has_decimals = digits(mean) == f"{mean:.3f}"
    return f"{digits(mean)} ± {error:{'.3f' if has_decimals else '.2g'}}"


def compare_pairs(
    scores: pd.DataFrame,
    factors: Sequence[str],
    measure: str,
    pair: tuple[str, str],
    overlap: Overlap,
    confidence: float,
) -> pd.DataFrame:
    """Return the t interval of the paired differences of two models, per condition."""
    names = list(scores["model"].unique())
    for name in pair:
        if name not in names:
            raise ValueError(f"There is no model {name!r}; the models are {names}.")
    values = scores.set_index([*factors, "repeat", "fold"])
    a, b = (values.loc[values["model"] == name, measure] for name in pair)
    estimates = overlap.estimate(a - b.reindex(a.index))
    mean, error, df = (estimates[name] for name in ("mean", "se", "df"))
    reach = stats.t.ppf((1 + confidence) / 2, df) * error
    p_value = 2 * stats.t.sf((abs(mean) / error).mask(mean == 0, 0), df)
    columns = {"difference": mean, "low": mean - reach, "high": mean + reach}
    return pd.DataFrame(columns | {"p_value": p_value})
