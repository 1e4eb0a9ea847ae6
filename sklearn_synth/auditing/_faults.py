"""What an audit tries: the faults that suit each column, or the user's corruptors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from sklearn.base import clone

from sklearn_synth._frames import (
    Block,
    column_names,
    is_flag,
    is_text,
    read_table,
    take_column,
)
from sklearn_synth.auditing._damage import Trial
from sklearn_synth.corruption import (
    CategorySwapper,
    GaussianNoise,
    MCARMasker,
    OutlierInjector,
    TypoInjector,
    UnitError,
)
from sklearn_synth.corruption._chains import chain_name, flatten, is_sampler

ALL = "(all)"
_RATES = {"mild": 0.05, "severe": 0.25}
_SCALES = {"mild": 0.1, "severe": 0.5}


class Fault(NamedTuple):
    """A kind of damage, which is tried on the columns of the given types."""

    make: Callable[..., Any]  # from a strength and `columns` to a corruptor
    types: str
    phrase: str  # a template for the strength
    levels: Mapping[str, float] = _RATES


FAULTS = {
    "gaps": Fault(
        MCARMasker,
        "number flag date text category other",
        "{:.0%} of the values missing",
    ),
    "zeros": Fault(
        partial(MCARMasker, missing_value=0),
        "number",
        "{:.0%} of the values replaced by zero",
    ),
    "noise": Fault(
        partial(GaussianNoise, relative=True, plausible=True),
        "number",
        "noise of {:g} standard deviations",
        _SCALES,
    ),
    "outliers": Fault(
        partial(OutlierInjector, plausible=True),
        "number",
        "{:.0%} of the values far out of range",
    ),
    "wrong unit": Fault(
        partial(UnitError, factor=100),
        "number",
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
}


def list_trials(corruptors: Any, X: Any) -> list[Trial]:
    """Return the trials for the `corruptors` argument of an audit."""
    if isinstance(corruptors, str):
        trials = list(_automatic(X))
    else:
        trials = [t for pair in _named(corruptors) for t in _given(*pair, X)]
    if not trials:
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
    table = read_table(X)
    types = [_type_of(table.column(j)) for j in range(table.shape[1])]
    for name, fault in FAULTS.items():
        positions = [
            j
            for j, kind in enumerate(types)
            if kind in fault.types.split() and _suits(fault.make(1, columns=0), X, j)
        ]
        for label, columns in _each_and_all(positions, X):
            for level, strength in fault.levels.items():
                corruptor = fault.make(strength, columns=columns)
                phrase = fault.phrase.format(strength)
                position = columns[0] if len(columns) == 1 else None
                yield Trial(corruptor, name, label, level, phrase, position)


def _type_of(column: Block) -> str:
    if column.kind == "number":
        return "flag" if is_flag(column.values[column.observed()]) else "number"
    if column.kind == "category":
        return "text" if is_text(column) else "category"
    if column.kind == "time" and not column.is_duration:
        return "date"
    return "flag" if column.kind == "boolean" else "other"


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


def column_in_words(name: Any) -> str:
    """Return a column's name for a sentence, where a bare number would puzzle."""
    return name if isinstance(name, str) else f"column {name}"


def _named(corruptors: Any) -> list[tuple[str, Any]]:
    if isinstance(corruptors, Mapping):
        return [(str(name), corruptor) for name, corruptor in corruptors.items()]
    listed = corruptors if isinstance(corruptors, list | tuple) else [corruptors]
    return [(chain_name(corruptor), corruptor) for corruptor in listed]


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
