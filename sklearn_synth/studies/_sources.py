"""Where a study's clean rows come from: folds of given data, or a generator."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn import datasets

from sklearn_synth._frames import count_rows, stack
from sklearn_synth._random import derive_generator, derive_seed
from sklearn_synth._validation import check_size
from sklearn_synth.studies._data import Part, codes_of, spread_evenly
from sklearn_synth.studies._folds import Fold, Overlap
from sklearn_synth.studies._grid import identify

N_TEST = 2000
_FIRST_BLOCK = 1024


class Sample(NamedTuple):
    """Clean training and test rows, and their truth if it is known."""

    train: Part
    test: Part
    truth: Any = None


@dataclass(frozen=True)
class GivenData:
    """A user's rows, which a fold divides."""

    data: Part
    name = "Cross-validation"

    def check(self, params: Mapping[str, Any]) -> None:
        if params:
            raise ValueError(
                f"{min(params)!r} names no corruptor, and data is no generator. A "
                "factor is a corruptor's name, or name__parameter."
            )

    def draw(self, fold: Fold, params: Mapping[str, Any]) -> Sample:
        return Sample(self.data.take(fold.train), self.data.take(fold.test))

    def identity(self) -> Any:
        """Return what decides the rows in all folds and conditions."""
        return self.data

    def dependence(self, params: Mapping[str, Any]) -> None:
        """The rows of one condition do not depend on the other conditions."""


@dataclass(frozen=True)
class Repeats:
    """What `Folds` is to given data: independent samples from a generator."""

    n_repeats: int
    n_splits = 1
    reshuffled = True
    in_time_order = False

    def __iter__(self) -> Iterator[Fold]:
        return map(Fold, range(self.n_repeats))

    def overlap(self) -> Overlap:
        return Overlap()


class GeneratedData:
    """A new training and test sample in each repeat, with one seed for all levels.

    `sizes` holds the levels of ``n_samples``, if that is a factor.
    """

    def __init__(
        self, generator: Callable, sizes: list[Any], n_test: int | None, seed: int
    ) -> None:
        self.generator, self.sizes, self.n_test = generator, sizes, n_test
        self.seed = seed
        function = getattr(generator, "func", generator)  # of a partial
        self.name = getattr(function, "__name__", "Data")
        self._is_ours = _is_ours(function)
        self._parameters = dict(inspect.signature(generator).parameters)
        self._last: tuple[Any, ...] = None, None, None

    def check(self, params: Mapping[str, Any]) -> None:
        """Refuse arguments that the generator does not take, or that a study sets."""
        for name in {"random_state", "return_truth"}.intersection(params):
            raise ValueError(f"The study sets the generator's {name}; leave it out.")
        try:
            own = {"return_truth": True} if "return_truth" in self._parameters else {}
            inspect.signature(self.generator).bind(**params, **own, random_state=0)
        except TypeError as error:
            raise ValueError(
                f"Cannot call {self.name} with {[*params, 'random_state']}: {error}. "
                f"It takes {list(self._parameters)}."
            ) from error

    def draw(self, fold: Fold, params: Mapping[str, Any]) -> Sample:
        # Conditions that differ in their damage alone come in a row, and share this.
        key = fold.repeat, identify(params)
        last_key, _, sample = self._last
        if key != last_key:
            sample = self._draw(fold.repeat, params)
            self._last = key, params, sample  # While params lives, its ids are unique.
        return sample

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last": (None, None, None)}

    def identity(self) -> Any:
        """Return what decides the rows in all folds and conditions."""
        return self.generator, self.n_test, self._are_nested()

    def dependence(self, params: Mapping[str, Any]) -> list[Any] | None:
        """Return the sizes of the other conditions, if the rows depend on them."""
        self.check(params)
        if self.sizes and self._with_truth({**params, "random_state": 0}) is None:
            return self.sizes
        return None

    def _are_nested(self) -> bool:
        """Tell whether the levels of n_samples take their rows from one truth.

        A user's generator gives its own rows, as it may do more than sample its truth.
        """
        are_counts = all(isinstance(size, Integral) for size in self.sizes)
        return self._is_ours and bool(self.sizes) and are_counts

    def _draw(self, repeat: int, params: Mapping[str, Any]) -> Sample:
        arguments = {**params, "random_state": derive_seed(self.seed, "train", repeat)}
        if (sample := self._with_truth(arguments)) is None:
            return self._divide(arguments, repeat)
        X, y, *_, truth = sample
        train, is_series = Part(X, y), getattr(truth, "is_series_", False)
        if self._are_nested() and not is_series:
            # A generator's problem may change with its size, so one size fixes it.
            arguments["n_samples"] = N_TEST
            truth = self.generator(**arguments, return_truth=True)[-1]
            train = self._first_rows(truth, count_rows(X), repeat)
        n_test = self.n_test or (count_rows(X) if is_series else N_TEST)
        test = truth.sample(n_test, random_state=derive_seed(self.seed, "test", repeat))
        return Sample(train, Part(*test), truth)

    def _with_truth(self, arguments: dict[str, Any]) -> Sequence[Any] | None:
        """Return the generator's output with a truth at its end, if it has one."""
        with_truth = partial(self.generator, **arguments, return_truth=True)
        if self._is_ours and hasattr(datasets, self.name):
            try:
                return with_truth()
            except ValueError:
                # Some of scikit-learn's problems have no truth. Other faults recur.
                self.generator(**arguments)
        elif "return_truth" in self._parameters:
            return with_truth()
        elif any(p.kind is p.VAR_KEYWORD for p in self._parameters.values()):
            # It may pass its arguments on. Any other fault recurs in the plain call.
            with suppress(TypeError, ValueError):
                X, y, *_, truth = with_truth()
                if hasattr(truth, "sample") and not hasattr(truth, "shape"):
                    return X, y, truth
        return None

    def _first_rows(self, truth: Any, n_rows: int, repeat: int) -> Part:
        """Return the start of an endless sample, so that larger sizes hold smaller.

        Classes are spread evenly, as a generator would give each its share of few rows.
        """
        blocks: list[Part] = []
        while (n_drawn := sum(count_rows(block.X) for block in blocks)) < n_rows:
            rng = derive_generator(self.seed, "rows", repeat, len(blocks))
            block = Part(*truth.sample(max(n_drawn, _FIRST_BLOCK), random_state=rng))
            order = np.arange(count_rows(block.X))
            if hasattr(truth, "classes_"):
                order = spread_evenly(codes_of(block.y), rng)
            blocks.append(block.take(order[: n_rows - n_drawn]))
        X, y, _ = zip(*blocks, strict=True)
        return Part(stack(X, keep_index=False), stack(y, keep_index=False))

    def _divide(self, arguments: dict[str, Any], repeat: int) -> Sample:
        """Draw all rows at once, since another seed or size may be another problem."""
        default = getattr(self._parameters.get("n_samples"), "default", None)
        n_train: Any = arguments.get("n_samples", default)
        sizes = self.sizes or [n_train]
        if not all(isinstance(size, Integral) and int(size) > 0 for size in sizes):
            raise ValueError(
                "A generator without a truth needs n_samples as one positive integer, "
                f"among its parameters or by default; got {sizes}."
            )
        n_test = self.n_test or N_TEST
        n_rows = max(*sizes, n_train) + n_test
        check_size("The sample", n_rows)
        data = Part.check(*self.generator(**arguments | {"n_samples": n_rows})[:2])
        if count_rows(data.X) != n_rows:
            raise ValueError(f"n_samples={n_rows} gave {count_rows(data.X)} rows.")
        rows = derive_generator(self.seed, "test", repeat).permutation(n_rows)
        return Sample(data.take(rows[n_test:][:n_train]), data.take(rows[:n_test]))


def _is_ours(function: Any) -> bool:
    """Tell a generator of this library from any other, even one that wraps it."""
    module = inspect.getmodule(function)
    is_inside = getattr(module, "__name__", "").startswith("sklearn_synth.")
    return is_inside and getattr(module, function.__name__, None) is function
