"""The pictures of studies, curves and audits."""

import math
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from sklearn_synth.plotting._style import (
    DAMAGE,
    NEUTRAL,
    PLAIN,
    add_grid,
    add_legend,
    drop_inner_labels,
    get_grid,
    get_panels,
    in_words,
    ink,
    model_style,
    set_title,
    shorten,
    truth_style,
)

_MOST_TICKS = 8
_MOST_PANELS = 36


def draw_study(
    estimates: pd.DataFrame,
    x: str | None,
    y: str,
    panels: list[str],
    truths: Sequence[str],
    description: str,
    ax: Any,
    legend: bool,
) -> Any:
    """Draw means against a factor, in a panel for each level of the others.

    `estimates` starts with two columns: the mean, and a spread that is named for the
    legend.
    """
    keys = estimates.index.to_frame(index=False)
    table = pd.DataFrame({"model": keys["model"], "level": keys[x] if x else ""})
    table[["mean", "spread"]] = estimates.iloc[:, :2].to_numpy()
    styles = _styles(table["model"], truths)
    groups = [((), table)]
    if panels:
        in_order = [pd.Categorical(keys[f], keys[f].unique()) for f in panels]
        groups = list(table.groupby(in_order, observed=True))
    n_columns = _count_columns(keys[panels], len(groups))
    axes = get_grid(ax, len(groups), height=3.2, ncols=n_columns)
    for panel, (levels, rows) in zip(axes, groups, strict=True):
        _draw_models(panel, rows, y, styles)
        names = zip(map(in_words, panels), map(_level_label, levels), strict=True)
        if panels:
            title = "\n".join(f"{factor}: {level}" for factor, level in names)
            set_title(panel, title, fontsize="medium")
        else:
            set_title(panel, _title(description))
        panel.set_xlabel(in_words(x) if x else "", **PLAIN)
    for panel in axes[::n_columns]:
        panel.set_ylabel(_measure_label(y), **PLAIN)
    if ax is None:
        drop_inner_labels(axes)
    if legend:
        beside = axes[n_columns - 1 if ax is None else -1]
        add_legend(*axes, beside, title=f"Mean ± 1 {estimates.columns[1]}")
    return axes if len(axes) > 1 else axes[0]


def _count_columns(factors: pd.DataFrame, n_panels: int) -> int:
    """Give the last factor the columns; the panels of a lone factor wrap."""
    if n_panels > _MOST_PANELS:
        raise ValueError(
            f"The factors {list(factors)} would take {n_panels} panels, and the limit "
            f"is {_MOST_PANELS}. Plot a part of summary() instead."
        )
    if factors.shape[1] > 1:
        return factors.iloc[:, -1].nunique()
    return n_panels if n_panels <= 3 else math.ceil(math.sqrt(n_panels))


def _styles(models: pd.Series, truths: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Return the look of each model. A truth takes no slot among the colours."""
    names = list(models.unique())
    ordinary = [name for name in names if name not in truths]
    styles = {name: model_style(slot) for slot, name in enumerate(ordinary)}
    for position, name in enumerate(name for name in names if name in truths):
        styles[name] = truth_style() | {"marker": ".x+"[position % 3]}
    return {name: styles[name] for name in names}


def _draw_models(
    ax: Axes, table: pd.DataFrame, measure: str, styles: dict[str, dict[str, Any]]
) -> None:
    """Draw each ``model``'s ``mean`` and ``spread`` against the ``level``."""
    levels = table["level"].drop_duplicates()
    positions = _place_levels(ax, levels)
    order = np.argsort(positions)
    names = table.loc[table["mean"].notna(), "model"].unique()
    shifts = np.linspace(-1, 1, len(names)) * min(0.05 * (len(names) - 1), 0.3)
    for name, shift in zip(names, shifts, strict=True):
        rows = table[table["model"] == name].set_index("level").reindex(levels)
        mean, spread = rows[["mean", "spread"]].to_numpy(float)[order].T
        mean = -mean if _is_negated(measure) else mean
        style: Any = styles[name] | {"label": textwrap.fill(shorten(name), 30)}
        x = positions[order]
        low, high = mean - spread, mean + spread
        if _are_numbers(levels):
            ax.plot(x, mean, **style)
            alpha = 0.08 if "linestyle" in style else 0.15
            ax.fill_between(x, low, high, fc=style["color"], alpha=alpha)
        else:
            # Nothing lies between two named levels, so no line joins them.
            style |= {"linestyle": "none", "markersize": 7}
            ax.plot(x + shift, mean, **style)
            ax.vlines(x + shift, low, high, color=style["color"])
    add_grid(ax)


def _are_numbers(levels: pd.Series) -> bool:
    return levels.dtype.kind in "iuf" and bool(np.isfinite(levels).all())


def _place_levels(ax: Axes, levels: pd.Series) -> np.ndarray:
    """Set up the horizontal axis, and return where each level lies on it."""
    if not _are_numbers(levels):
        names = [shorten(level, 24) for level in levels]
        slanted: dict[str, Any] = {"rotation": 30, "ha": "right"}
        crowded = max(map(len, names)) * len(names) > 55
        ax.set_xticks(range(len(names)), names, **(slanted if crowded else {}), **PLAIN)
        ax.set_xlim(-0.5, len(names) - 0.5)
        return np.arange(len(names))
    positions = levels.to_numpy(float)
    spots = np.sort(positions)
    could_be_log = len(spots) > 2 and spots[0] > 0
    if could_be_log and _unevenness(np.log(spots)) * 2 < _unevenness(spots):
        ax.set_xscale("log")
        ax.xaxis.set_minor_locator(NullLocator())
        spots = np.log(spots)
    if len(spots) <= _MOST_TICKS and np.all(np.diff(spots) > np.ptp(spots) / 12):
        ax.set_xticks(positions, [_level_label(level) for level in positions])
    return positions


def _unevenness(ascending: np.ndarray) -> float:
    steps = np.diff(ascending)
    return steps.max() / steps.min()


def _level_label(level: Any) -> str:
    if isinstance(level, str | bool | np.bool_):
        return shorten(level, 30)
    return f"{level:,.0f}" if level >= 1e3 else f"{level:.3g}"


def _title(description: str) -> str:
    """Spell out the names from code, as in "LabelFlipper on test data"."""
    words = description.removeprefix("make_").split(" ")
    text = " ".join(w if w.isalpha() and w.islower() else in_words(w) for w in words)
    return shorten(text[:1].upper() + text[1:], 80)


def _is_negated(measure: str) -> bool:
    return measure.startswith(("test_neg_", "train_neg_"))


def _measure_label(measure: str) -> str:
    name = measure.replace("_neg_", "_", 1) if _is_negated(measure) else measure
    label = in_words(f"training{name[5:]}" if name.startswith("train_") else name)
    is_loss = _is_negated(measure) or measure.startswith("excess_")
    return f"{label}\n(lower is better)" if is_loss else label


def draw_audit(summaries: Sequence[Any], top: int, ax: Any) -> Any:
    """Draw a panel for each model, with a bar for each column's worst finding."""
    charts = [summary.bars(top) for summary in summaries]
    size = 7.6, sum(1.4 + 0.36 * len(bars) for bars in charts)
    axes = get_panels(ax, len(charts), size, nrows=len(charts), sharex=True)
    for panel, summary, bars in zip(axes, summaries, charts, strict=True):
        _draw_bars(panel, bars, summary.number)
        verb = "rise" if summary.is_loss else "drop"
        change = f"{verb} from {summary.shown(summary.baseline)}"
        score = summary.score[:1].upper() + summary.score[1:]
        panel.set_xlabel(f"{score}: {change}, with 95% interval", **PLAIN)
        panel.tick_params(labelbottom=True)
        n_hidden = len(set(summary.crashes["column"]) - set(bars["column"]))
        more = f" ({n_hidden} more columns have crashes)" if n_hidden else ""
        set_title(
            panel, f"{shorten(summary.name, 30)}: the worst fault in each column{more}"
        )
    return axes if len(axes) > 1 else axes[0]


def _draw_bars(ax: Axes, bars: pd.DataFrame, number: Callable[[float], str]) -> None:
    """Draw the bars with their intervals, and name each one's fault at the right."""
    places, reach = np.arange(len(bars)), 1.3 * bars["length"].abs().max()
    ax.barh(places, bars["length"], 0.62, color=NEUTRAL)
    # An interval is that of the score's own drop, and would mislead beside another bar.
    ends = bars[["low", "high"]].clip(-reach, reach)
    ends = ends.where(bars["length"] == bars["drop"])
    ax.hlines(places, ends["low"], ends["high"], color=ink())
    ax.axvline(0, color=ink(0.5), linewidth=0.8)
    names = [c if isinstance(c, str) else f"Column {c}" for c in bars["column"]]
    ax.set_yticks(places, [shorten(name, 30) for name in names], **PLAIN)
    ax.set_ylim(len(bars) - 0.4, -0.6)
    beside: dict[str, Any] = PLAIN | {"size": "small", "va": "center"}
    outside: Any = beside | {"transform": ax.get_yaxis_transform()}
    for place, finding in enumerate(bars.itertuples()):
        if finding.is_cut:
            text = f"{number(finding.harm)} (cut short) "
            ax.text(finding.length, place, text, ha="right", color="white", **beside)
        lines: list[tuple[str, Any]] = []
        if pd.isna(finding.error):
            cause = f"{finding.corruptor}, {finding.level}"
            cause += " (decisions)" if finding.harm > finding.drop else ""
            lines.append((cause if finding.harm > 0 else "no drop", ink()))
        if finding.crashes:
            lines.append((f"crashes: {', '.join(finding.crashes)}", DAMAGE))
        for i, (text, color) in enumerate(lines):
            spot = 1.02, place + 0.42 * (i - (len(lines) - 1) / 2)
            ax.text(*spot, shorten(text, 40), color=color, **outside)
    add_grid(ax)
