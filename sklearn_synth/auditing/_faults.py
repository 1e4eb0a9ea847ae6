"""What an audit tries: the faults that suit each column, or the user's corruptors."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from sklearn_synth._frames import (
    Block,
    are_whole,
    column_names,
    holds_dates,
    is_flag,
    is_key_name,
    is_text,
    misread_number,
    read_table,
    take_column,
)
from sklearn_synth.corruption import (
    CategorySwapper,
    FunctionCorruptor,
    GaussianNoise,
    MCARMasker,
    OutlierInjector,
    TypoInjector,
    UnitError,
)
from sklearn_synth.corruption._chains import chain_name, flatten, is_sampler

ALL = "(all)"
TOTAL = "total"  # the level of a fault that reaches every row, and needs but one draw
NO_CHANGE = "it changes no cell"
MISREAD = "the column holds numbers as text"
_RATES = {"mild": 0.05, "severe": 0.25}
_CODE_NAME = re.compile(r"(?i)(.*[_ .-])?(zip|code|postcode|zipcode)")
_FEW_CODES = 20


class Trial(NamedTuple):
    """One corruptor to try, and how its finding is labelled."""

    corruptor: Any  # None if it cannot be tried
    name: str
    column: Any
    level: str
    phrase: str
    # If set, the corruptor needs this column alone, and is spared reading the others.
    position: int | None = None
    own: int | None = None  # its place among the user's own corruptors, if it is one
    obstacle: str = NO_CHANGE  # why it was not tried, if it was not

    def is_everyday(self) -> bool:
        """Tell whether a model that is ready should bear this with little loss."""
        return self.level == "mild" or self.own is not None

    def reaches_all_rows(self) -> bool:
        return all(getattr(step, "rate", 1) == 1 for step in flatten(self.corruptor))


class Fault(NamedTuple):
    """A kind of damage, which is tried on the columns of the given types."""

    make: Callable[..., Any]  # from a strength and `columns` to a corruptor
    types: str
    phrase: str  # a template for the strength
    levels: Mapping[str, float] = _RATES


def _swap_case(texts: np.ndarray, rng: Any) -> np.ndarray:
    return np.array([text.swapcase() for text in texts], dtype=object)


_ANY = "amount code flag date text category other"
FAULTS = {
    "gaps": Fault(MCARMasker, _ANY, "{:.0%} of the values missing"),
    "outage": Fault(MCARMasker, _ANY, "all values missing", {TOTAL: 1}),
    "zeros": Fault(
        partial(MCARMasker, missing_value=0),
        "amount code",
        "{:.0%} of the values replaced by zero",
    ),
    "noise": Fault(
        partial(GaussianNoise, relative=True, plausible=True),
        "amount code",
        "noise of {:g} standard deviations",
        {"mild": 0.1, "severe": 0.5},
    ),
    "outliers": Fault(
        partial(OutlierInjector, plausible=True),
        "amount code",
        "{:.0%} of the values far out of range",
    ),
    "wrong unit": Fault(
        partial(UnitError, factor=100),
        "amount",
        "{:.0%} of the values 100 times too large",
    ),
    "wrong year": Fault(
        partial(UnitError, offset="365D"),
        "date",
        "{:.0%} of the dates a year late",
    ),
    "wrong category": Fault(
        CategorySwapper,
        "flag text category",
        "{:.0%} of the values swapped for other known ones",
    ),
    "new category": Fault(
        partial(CategorySwapper, unseen=True),
        "text category",
        "{:.0%} of the values replaced by a new category",
    ),
    "typos": Fault(TypoInjector, "text", "typos in {:.0%} of the values"),
    "renamed": Fault(
        partial(FunctionCorruptor, _swap_case),
        "text",
        "upper and lower case swapped in all values",
        {TOTAL: 1},
    ),
}


def list_trials(corruptors: Any, X: Any) -> list[Trial]:
    """Return the trials for the `corruptors` argument of an audit."""
    if isinstance(corruptors, Mapping):
        named = [(str(name), corruptor) for name, corruptor in corruptors.items()]
    else:
        listed = corruptors if isinstance(corruptors, list | tuple) else [corruptors]
        named = [(c if isinstance(c, str) else chain_name(c), c) for c in listed]
    trials: list[Trial] = []
    for place, (name, corruptor) in enumerate(named):
        if isinstance(corruptor, str) and corruptor == "auto":
            trials += _automatic(X)
        else:
            trials += (t._replace(own=place) for t in _given(name, corruptor, X))
    if all(trial.corruptor is None for trial in trials):
        raise ValueError(
            "There is nothing to try: `corruptors` is empty, or X has only gaps."
        )
    return trials


def _automatic(X: Any) -> Iterator[Trial]:
    if len(X.shape) > 2:
        raise ValueError(
            f"corruptors='auto' needs a table, and X has the shape {X.shape}. Give a "
            "list of corruptors, such as [GaussianNoise(0.1)]."
        )
    table, names = read_table(X), column_names(X)
    types = [_type_of(table.column(j), name) for j, name in enumerate(names)]
    misread = [misread_number(table.column(j)) is not None for j in range(len(names))]
    share = min(200 / X.shape[0], 1)  # enough cells to show whether a fault suits
    for name, fault in FAULTS.items():
        positions, kinds = [], fault.types.split()
        for j, kind in enumerate(types):
            if kind in kinds and _suits(fault.make(share, columns=0), X, j):
                positions.append(j)
            elif kind in kinds or (misread[j] and "amount" in kinds):
                obstacle = NO_CHANGE if kind in kinds else MISREAD
                yield Trial(None, name, names[j], "any", "", obstacle=obstacle)
        for label, columns in _each_and_all(positions, X):
            position = columns[0] if len(columns) == 1 else None
            if name == "outage" and position is None:
                continue  # With all columns gone, every model is left with a guess.
            for level, size in fault.levels.items():
                corruptor, phrase = fault.make(size, columns=columns), fault.phrase
                yield Trial(
                    corruptor, name, label, level, phrase.format(size), position
                )


def _type_of(column: Block, name: Any) -> str:
    if column.kind == "number":
        values = column.values[column.observed()]
        if is_flag(values):
            return "flag"
        return "code" if _has_no_unit(column, values, name) else "amount"
    if column.kind == "category":
        return "text" if is_text(column) else "category"
    if column.kind == "time" and not column.is_duration:
        return "date"
    return "flag" if column.kind == "boolean" else "other"


def _has_no_unit(column: Block, values: np.ndarray, name: Any) -> bool:
    """Tell whether numbers are ratings, codes, years or dates."""
    are_few = len(np.unique(values)) <= min(_FEW_CODES, len(values) / 2)
    are_years = values.min() >= 1800 and values.max() <= 2100
    is_named = is_key_name(name) or bool(_CODE_NAME.fullmatch(str(name)))
    is_coded = are_few or are_years or is_named or holds_dates(column)
    return is_coded and are_whole(values)


def _suits(corruptor: Any, X: Any, position: int) -> bool:
    """Tell whether a corruptor accepts a column: noise needs a spread, and so on."""
    try:
        corruptor.set_params(random_state=0).fit_transform(take_column(X, position))
    except (TypeError, ValueError):
        return False
    return True


def _each_and_all(positions: Sequence[int], X: Any) -> Iterator[tuple[Any, list[int]]]:
    names = column_names(X)
    yield from ((names[j], [j]) for j in positions)
    if len(positions) > 1:
        yield ALL, list(positions)


def _given(name: str, corruptor: Any, X: Any) -> Iterator[Trial]:
    """Try a corruptor as it is, and also column by column if it names no columns."""
    steps = flatten(corruptor)
    if not steps or any(map(is_sampler, steps)):
        raise ValueError(
            f"An audit damages the features of test rows, and {corruptor!r} does not. "
            "For wrong labels or a shift in the rows, use run_study."
        )
    first, parameter = steps[0], getattr(steps[0], "strength_parameter", None)
    if len(steps) > 1 or parameter is None:
        yield Trial(steps, name, ALL, "as given", name)
        return
    level = f"{parameter}={getattr(first, parameter)}"
    trial = Trial(first, name, ALL, level, f"{name} ({level})")
    # A rotation or new columns cannot be split by column, nor can an image.
    if len(X.shape) > 2 or parameter not in ("rate", "scale"):
        yield trial
        return
    positions = clone(first).set_params(random_state=0).fit(X).columns_.tolist()
    if first.columns is not None and len(positions) > 1:
        names = column_names(X)
        yield trial._replace(column=", ".join(str(names[j]) for j in positions))
        return
    for label, columns in _each_and_all(positions, X):
        corruptor = clone(first).set_params(columns=columns)
        yield trial._replace(corruptor=corruptor, column=label)
