"""The result of a study: its estimates, tables and plots."""

import html
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from sklearn_synth._sklearn import Interval, validate_params
from sklearn_synth.studies._damage import ALL_CELLS
from sklearn_synth.studies._folds import Overlap

_CONFIDENCE = Interval(Real, 0, 1, closed="neither")
_validate = validate_params(
    {
        "x": [str, None],
        "y": [str, None],
        "col": [str, None],
        "confidence": [_CONFIDENCE],
    }
    | {"legend": ["boolean"], "skipna": ["boolean"]}
)
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[*"}  # They would be options of a line break.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
)


class Report(ABC):
    """A heading over a table, in a terminal and in a notebook."""

    @abstractmethod
    def _report(self) -> tuple[str, pd.DataFrame]:
        """Return the heading and the table."""

    def __repr__(self) -> str:
        heading, table = self._report()
        return f"{heading}\n{table.to_string(float_format=_digits, na_rep='-')}"

    def _repr_html_(self) -> str:
        heading, table = self._report()
        body = table.to_html(float_format=_digits, na_rep="-", escape=True, border=0)
        # The classes keep MathJax from typesetting a name with dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p>{html.escape(heading)}</p>{body}</div>"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Study(Report):
    """The result of :func:`run_study`.

    Attributes
    ----------
    scores : DataFrame
        One row for each ``model``, condition (a column per factor), ``repeat`` and
        ``fold``. It has ``test_<scorer>``, on request ``train_<scorer>``, the columns
        of the metrics, ``realized_<name>`` for each corruptor with a rate, and
        ``fit_time`` in seconds. A corruptor of both sides also has
        ``realized_<name>_train`` and ``realized_<name>_test``. A rate counts the cells
        that the corruptor can change; ``realized_<name>_all_cells`` is the share of all
        cells of X on the damaged sides. Unless failures are raised, ``error`` holds
        their messages. The levels of a factor appear as text unless all are numbers.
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
    failed : DataFrame of bool
        For each row of `scores` and each measure, whether it raised an error or was
        NaN.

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
    least squares 0.0                     0.99        0.00
                  0.1                    -0.86        0.21
    Huber         0.0                     0.99        0.00
                  0.1                     0.99        0.00
    >>> bool(study.compare("Huber", "least squares").loc[0.1, "low"] > 1)
    True
    >>> ax = study.plot()
    """

    scores: pd.DataFrame
    factors: tuple[str, ...]
    measures: tuple[str, ...]
    description: str
    truths: tuple[str, ...]
    ceilings: tuple[str, ...]
    overlap: Overlap
    failed: pd.DataFrame

    @validate_params({"confidence": [_CONFIDENCE, None]})
    def summary(
        self, *, confidence: float | None = None, skipna: bool = False
    ) -> pd.DataFrame:
        """Average over repeats and folds, with standard errors.

        Folds of given data share training rows, so the standard errors have the
        correction that :meth:`compare` describes.

        Parameters
        ----------
        confidence : float, default=None
            If given, add a t interval of this coverage around each mean.
        skipna : bool, default=False
            Whether to average over the runs that gave a number, as :meth:`table` does.
            By default a NaN makes its mean NaN, since dropping it would average models
            over different folds.

        Returns
        -------
        summary : DataFrame
            Indexed by ``model`` and the factors. It has ``<measure>_mean`` and
            ``<measure>_se``, with `confidence` also ``<measure>_low`` and
            ``<measure>_high``, and the means of the realised rates and of ``fit_time``.
            If failures are recorded or a measure was NaN, ``n_failed`` counts the runs
            in which any measure failed.
        """
        keys = ["model", *self.factors]
        columns: dict[str, pd.Series] = {}
        for measure in self.measures:
            estimates = self._estimate(measure, skipna)
            if confidence is not None:
                estimates = estimates.assign(**_interval(estimates, confidence))
            columns |= estimates.drop(columns="df").add_prefix(f"{measure}_")
        others = self.scores.groupby(keys, sort=False)[self._others()].mean()
        summary = pd.DataFrame(columns).join(others)
        if "error" in self.scores or self.failed.any(axis=None):
            summary["n_failed"] = self._by_cell(self.failed.any(axis=1)).sum()
        if self.factors:
            # With its levels in the rows' order, the index counts as sorted for `loc`.
            columns_of_index = map(summary.index.get_level_values, keys)
            codes, levels = zip(*map(pd.factorize, columns_of_index), strict=True)
            summary.index = pd.MultiIndex(levels, codes, names=keys)
        return summary

    def table(self, y: str | Sequence[str] | None = None) -> pd.DataFrame:
        """Return the table for a paper, with conditions down and models across.

        Parameters
        ----------
        y : str or list of str, default=None
            One of `measures`, or several for a block of rows each; by default the
            first.

        Returns
        -------
        table : DataFrame of str
            Each cell has a mean and its standard error, as in "0.812 (0.004)". If some
            runs failed, the mean is that of the others, and "[7 of 100 failed]" follows
            it. An `error_score` other than NaN counts in the mean. A dash means that
            the measure does not apply to that model.
        """
        chosen: Any = [y] if not y or isinstance(y, str) else y
        return self._table([self._column(c, self.measures) for c in chosen], "{} ({})")

    def to_latex(self, y: str | Sequence[str] | None = None) -> str:
        """Return :meth:`table` as a LaTeX ``tabular``, with all names escaped.

        Parameters
        ----------
        y : str or list of str, default=None
            The measures, as in :meth:`table`.

        Returns
        -------
        latex : str
            Text for a document that uses the package ``booktabs``.
        """
        table = self.table(y)
        header = [*(name or "" for name in table.index.names), *table.columns]
        rows = np.hstack([table.index.to_frame().map(_level), table])
        head, *body = (
            " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
            for row in [header, *rows]
        )
        columns = "l" * table.index.nlevels + "r" * len(table.columns)
        lines = [
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            head,
            r"\midrule",
            *body,
        ]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])

    @_validate
    def compare(
        self,
        a: str,
        b: str,
        *,
        y: str | None = None,
        confidence: float = 0.95,
        skipna: bool = False,
    ) -> pd.DataFrame:
        """Estimate by how much one model's measure exceeds another's, per condition.

        The two are paired by repeat and fold. Folds of given data share training rows,
        so their scores are correlated, and a plain t interval would be too narrow. This
        is the corrected resampled t interval of Nadeau and Bengio: over J folds, the
        variance of the differences is multiplied by 1 / J plus the ratio of test to
        training rows. A fold that recurs is averaged first, and counts once. There are
        fewer degrees of freedom than folds, and than groups.

        Parameters
        ----------
        a, b : str
            Names of two models. The difference is `a` less `b`.
        y : str, default=None
            One of `measures`; by default the first.
        confidence : float, default=0.95
            Coverage of each interval, with no allowance for their number.
        skipna : bool, default=False
            Whether to use the pairs in which both models gave a number. By default a
            NaN makes its condition's row NaN.

        Returns
        -------
        differences : DataFrame
            Indexed by the factors, with the mean ``difference``, its interval from
            ``low`` to ``high``, and the two-sided ``p_value``. With a single split
            there is no interval, and the last three are NaN.
        """
        y, names = self._column(y, self.measures), list(self.scores["model"].unique())
        for name in {a, b}.difference(names):
            raise ValueError(f"There is no model {name!r}; the models are {names}.")
        conditions = list(self.factors) or [
            pd.Index([y] * len(self.scores), name="measure")
        ]
        scores = self.scores.set_index([*conditions, "repeat", "fold"])
        first, second = (scores.loc[scores["model"] == name, y] for name in (a, b))
        estimates = self.overlap.estimate(first - second.reindex(first.index), skipna)
        mean, error, df = (estimates[name] for name in ("mean", "se", "df"))
        p_value = 2 * stats.t.sf((abs(mean) / error).mask(mean == 0, 0), df)
        interval = _interval(estimates, confidence)
        return pd.DataFrame({"difference": mean, **interval, "p_value": p_value})

    @_validate
    def plot(
        self,
        x: str | None = None,
        y: str | None = None,
        col: str | None = None,
        *,
        ax: Any = None,
        legend: bool = True,
        skipna: bool = False,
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
        skipna : bool, default=False
            Whether to draw the mean of the runs that gave a number. By default a mean
            that lacks some is left out.

        Returns
        -------
        ax : matplotlib Axes or ndarray of them
            The axes drawn on: a flat array if there are several panels.
        """
        from sklearn_synth.plotting._results import draw_study

        y = self._column(y, [*self.measures, *self._others()])
        for name, factor in [("x", x), ("col", col)]:
            if factor is not None and (factor not in self.factors or x == col):
                raise ValueError(
                    f"{name} must be one of the factors {list(self.factors)}, with x "
                    f"and col different; got {factor!r}."
                )
        rest = [factor for factor in self.factors if factor not in (x, col)]
        x = x or (rest.pop() if rest else None)
        estimates = self._estimate(y, skipna).rename(columns={"se": "std. error"})
        truths = self.truths if y.replace("train_", "test_", 1) in self.ceilings else ()
        panels = [*rest, col] if col else rest
        return draw_study(estimates, x, y, panels, truths, self.description, ax, legend)

    def _column(self, y: str | None, choices: Sequence[str]) -> str:
        for name in [y or self.measures[0], f"test_{y}"]:
            if name in choices:
                return name
        raise ValueError(f"y must be one of {list(choices)}, got {y!r}.")

    def _others(self) -> list[str]:
        """Return the columns of numbers that are no measure: rates and seconds."""
        keys = ["model", *self.factors, "repeat", "fold", *self.measures, "error"]
        return [column for column in self.scores if column not in keys]

    def _estimate(self, y: str, skipna: bool) -> pd.DataFrame:
        values = self.scores.set_index(["model", *self.factors, "repeat", "fold"])[y]
        return self.overlap.estimate(values, skipna)

    def _by_cell(self, values: pd.Series) -> Any:
        return values.groupby([self.scores[key] for key in ["model", *self.factors]])

    def _table(self, measures: Sequence[str], layout: str) -> pd.DataFrame:
        blocks = {}
        for measure in measures:
            # A None is no failure, unless the mean of other runs then lacks it.
            is_absent = self.scores[measure].isna()
            is_lacking = is_absent & ~self._by_cell(is_absent).transform("all")
            failed = self.failed[measure] | is_lacking
            counts = self._by_cell(failed).agg(["sum", "size"])
            cells = self._estimate(measure, skipna=True)[["mean", "se"]].join(counts)
            texts = [_cell(layout, *cell) for cell in cells.itertuples(index=False)]
            blocks[measure] = pd.Series(texts, cells.index)
        cells = pd.concat(blocks, names=[None])
        rows, models = cells.index.droplevel("model"), self.scores["model"].unique()
        table = cells.unstack("model", "-").reindex(rows.unique())[models]
        is_one_block = len(measures) == 1 and self.factors
        return (table.droplevel(0) if is_one_block else table).rename_axis(columns=None)

    def _report(self) -> tuple[str, pd.DataFrame]:
        table = self._table(self.measures, "{} ± {}")
        for column in self.scores.columns[self.scores.columns.str.endswith(ALL_CELLS)]:
            if (shares := self._unequal_shares(column)) is not None:
                table = table.join(shares)
        is_one_block = len(self.measures) == 1 and self.factors
        what = f"mean {self.measures[0]}" if is_one_block else "mean"
        heading = f"{self.description}: {what} ± standard error"
        if "error" in self.scores and self.scores["error"].notna().any():
            heading += " (for the failures, see scores['error'])"
        return heading, table

    def _unequal_shares(self, column: str) -> pd.Series | None:
        """Return a share of all cells, if equal rates would hide that it differs."""
        rate = column.removesuffix(ALL_CELLS)
        if not self.factors or rate not in self.scores:
            return None
        means = self.scores.groupby(list(self.factors))[[rate, column]].mean()
        reach = means[column] / means[rate]  # the share of cells that could change
        return means[column] if reach.max() > 1.1 * reach.min() else None


def _interval(estimates: pd.DataFrame, confidence: float) -> dict[str, pd.Series]:
    reach = stats.t.ppf((1 + confidence) / 2, estimates["df"]) * estimates["se"]
    return {"low": estimates["mean"] - reach, "high": estimates["mean"] + reach}


def _cell(layout: str, mean: float, error: float, n_failed: int, n_runs: int) -> str:
    text = "-" if np.isnan(mean) else _digits(mean)
    if not np.isnan(error):
        size = max(abs(mean), 10 * error)  # A mean near 0 needs no more digits.
        styles = (".3f", ".3f") if _digits(size) == f"{size:.3f}" else (".3g", ".2g")
        text = layout.format(*map(format, (mean, error), styles))
    return f"{text} [{n_failed} of {n_runs} failed]" if n_failed else text


def _level(label: Any) -> str:
    return str(float(f"{label:g}") if isinstance(label, float) else label)


def _digits(value: float) -> str:
    """Write a score with three decimals, or three digits if it is tiny or huge."""
    return f"{value:.3f}" if value == 0 or 0.01 <= abs(value) < 1e6 else f"{value:.3g}"
