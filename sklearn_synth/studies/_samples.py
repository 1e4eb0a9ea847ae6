"""The samples of a generator: new training and test rows in each repeat."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import datasets

from sklearn_synth._frames import are_equal, count_rows, stack
from sklearn_synth._random import derive_generator, derive_seed
from sklearn_synth._validation import check_size
from sklearn_synth.studies._folds import Fold, Overlap, Rows
from sklearn_synth.studies._split import codes_of, spread_evenly

_N_TEST = 2000
_FIRST_BLOCK = 1024
_ASK_FOR_TEST_ROWS = (
    "has no truth to draw test rows from, so pass test_rows. 'redraw' calls it again "
    "with another seed: for groups, series, or effects that depend on n_samples. "
    "'split' divides one larger draw at random: for independent rows whose seed also "
    "draws the problem. 'returned' takes its X_train, X_test, y_train, y_test."
)


def can_sample(value: Any) -> bool:
    """Tell a truth, also one of images, from a frame, whose `sample` picks rows."""
    return hasattr(value, "sample") and not hasattr(value, "shape")


class Samples:
    """What `Folds` is to given data. All conditions of a repeat have the same seeds.

    `conditions` holds the levels that go to the generator in each. With
    `keeps_problem`, all repeats have the same ``problem_seed``.
    """

    classes: list[Any] = []  # A test sample is large enough to show them.

    def __init__(
        self,
        data: Any,
        conditions: list[dict[str, Any]],
        keeps_problem: bool,
        n_repeats: int,
        seed: int,
        params: Mapping[str, Any] | None = None,
        n_test: int | None = None,
        test_rows: str | None = None,
    ) -> None:
        self.data = data if callable(data) else partial(_sample, data)
        function = getattr(self.data, "func", self.data)  # of a partial
        is_truth = function is _sample
        self._name = "Truth" if is_truth else getattr(function, "__name__", "Data")
        self._is_ours = _belongs_to(function, "sklearn_synth")
        self._may_lack_truth = self._is_ours and hasattr(datasets, self._name)
        self._test_rows = test_rows
        if test_rows is None and _belongs_to(function, "sklearn"):
            self._test_rows = "split"
        if n_test is not None and test_rows in ("redraw", "returned"):
            raise ValueError(
                f"n_test has no use with test_rows={test_rows!r}, where the generator "
                "decides the number of test rows. Leave it out."
            )
        self._signature = inspect.signature(self.data)
        self._n_test, self._n_repeats, self._seed = n_test, n_repeats, seed
        self._sizes = [c["n_samples"] for c in conditions if "n_samples" in c]
        self._params, self.description = dict(params or {}), self._name
        self._varies_problem = False
        if "problem_seed" in self._signature.parameters:
            is_factor = any("problem_seed" in levels for levels in conditions)
            self._choose_problem(keeps_problem, is_factor)

    def _choose_problem(self, keeps_problem: bool, is_factor: bool) -> None:
        """Give each repeat its own ``problem_seed`` if we may, and say what holds."""
        given = getattr(self.data, "keywords", {}) | self._params
        if keeps_problem and "problem_seed" not in given:
            default = self._signature.parameters["problem_seed"].default
            seed = default if isinstance(default, int) else 0
            given["problem_seed"] = self._params["problem_seed"] = seed
        self._varies_problem = "problem_seed" not in given
        if self._varies_problem or is_factor:
            self.description += ", problem_seed varies"
        else:
            self.description += f", problem_seed={given['problem_seed']}"

    def __iter__(self) -> Iterator[Fold]:
        return map(Fold, range(self._n_repeats))

    def overlap(self) -> Overlap:
        return Overlap({(repeat, 0): repeat for repeat in range(self._n_repeats)})

    def identity(self, levels: Mapping[str, Any]) -> Any:
        """Return what decides the rows of a condition, beside `data` and the repeat."""
        arguments = self._arguments(0, levels)
        is_split = self._test_rows == "split"
        if self._may_lack_truth and self._sizes and self._test_rows is None:
            is_split = self._call({**arguments, "random_state": 0})[1] is None
        sizes = set(self._sizes) if is_split else self._are_nested()
        return sorted(arguments.items()), self._n_test, self._test_rows, sizes

    def draw(self, fold: Fold, levels: Mapping[str, Any]) -> tuple[Any, ...]:
        """Return training rows, test rows, their truth or None, and the arguments."""
        asked = self._arguments(fold.repeat, levels)
        seed = derive_seed(self._seed, "train", fold.repeat)
        return *self._draw({**asked, "random_state": seed}, fold.repeat), asked

    def _draw(self, arguments: dict[str, Any], repeat: int) -> tuple[Rows, Rows, Any]:
        if self._test_rows == "split":
            return self._split(arguments, repeat)
        outputs, truth = self._call(arguments)
        if self._test_rows == "returned":
            return *_returned(outputs), truth
        if self._test_rows == "redraw":
            seed = derive_seed(self._seed, "test", repeat)
            again, truth = self._call(arguments | {"random_state": seed})
            return *_redrawn(outputs, again), truth
        if truth is not None:
            return self._from_truth(outputs, truth, arguments, repeat)
        if self._is_ours:
            return self._split(arguments, repeat)
        raise ValueError(f"{self._name} {_ASK_FOR_TEST_ROWS}")

    def _arguments(self, repeat: int, levels: Mapping[str, Any]) -> dict[str, Any]:
        """Return the generator's arguments, if it takes them and we may pass them."""
        arguments = {**self._params, **levels}
        for name in {"random_state", "return_truth"}.intersection(arguments):
            raise ValueError(f"The study sets the generator's {name}; leave it out.")
        if self._varies_problem:
            seed = derive_seed(self._seed, "problem", repeat)
            arguments.setdefault("problem_seed", seed)
        own = self._signature.parameters.keys() & {"return_truth"} | {"random_state"}
        try:
            self._signature.bind(**arguments, **dict.fromkeys(own))
        except TypeError as error:
            raise ValueError(
                f"Cannot call {self._name} with {[*arguments, 'random_state']}: "
                f"{error}. It takes {list(self._signature.parameters)}."
            ) from error
        return arguments

    def _call(self, arguments: dict[str, Any]) -> tuple[Sequence[Any], Any]:
        """Return the generator's outputs, and the truth at their end or None."""
        call, parameters = partial(self.data, **arguments), self._signature.parameters
        takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
        outputs = None
        if self._may_lack_truth or (takes_any and self._test_rows is None):
            # Some of scikit-learn's problems have no truth, and a generator that takes
            # any argument may pass it on. Any other fault recurs in the plain call.
            with suppress(TypeError, ValueError):
                outputs = call(return_truth=True)
        elif "return_truth" in parameters:
            outputs = call(return_truth=True)
        outputs = call() if outputs is None else outputs
        if not isinstance(outputs, tuple | list) or len(outputs) < 2:
            raise TypeError(f"{self._name} must return X and y, got {type(outputs)}.")
        return outputs, outputs[-1] if can_sample(outputs[-1]) else None

    def _are_nested(self) -> bool:
        """Tell whether the levels of n_samples take their rows from one truth.

        A user's generator gives its own rows, as it may do more than sample its truth.
        """
        are_counts = all(isinstance(size, Integral) for size in self._sizes)
        return self._is_ours and bool(self._sizes) and are_counts

    def _from_truth(
        self, outputs: Sequence[Any], truth: Any, arguments: dict[str, Any], repeat: int
    ) -> tuple[Rows, Rows, Any]:
        train, is_series = Rows(*outputs[:2]), getattr(truth, "is_series_", False)
        n_train = count_rows(train.X)
        if self._are_nested() and not is_series:
            # A generator's problem may change with its size, so one size fixes it.
            _, truth = self._call(arguments | {"n_samples": _N_TEST})
            train = _first_rows(truth, n_train, self._seed, repeat)
        n_test = self._n_test or (n_train if is_series else _N_TEST)
        seed = derive_seed(self._seed, "test", repeat)
        return train, Rows(*truth.sample(n_test, random_state=seed)), truth

    def _split(self, arguments: dict[str, Any], repeat: int) -> tuple[Rows, Rows, Any]:
        """Draw all rows at once, since another seed or size may be another problem."""
        default = getattr(self._signature.parameters.get("n_samples"), "default", None)
        n_train: Any = arguments.get("n_samples", default)
        sizes = [*self._sizes, n_train]
        if not all(isinstance(size, Integral) and int(size) > 0 for size in sizes):
            raise ValueError(
                "To split one draw, a study needs n_samples as one positive integer, "
                f"among the generator's arguments or by default; got {n_train!r}."
            )
        n_test = self._n_test or _N_TEST
        check_size("The sample", n_rows := max(sizes) + n_test)
        outputs, truth = self._call(arguments | {"n_samples": n_rows})
        rows = Rows.check(*outputs[:2])
        if count_rows(rows.X) != n_rows:
            raise ValueError(f"n_samples={n_rows} gave {count_rows(rows.X)} rows.")
        order = derive_generator(self._seed, "test", repeat).permutation(n_rows)
        return rows.take(order[n_test:][:n_train]), rows.take(order[:n_test]), truth


def _sample(truth: Any, n_samples: Any, random_state: int) -> tuple[Any, ...]:
    """Be the generator of a truth that is given as the data."""
    return *truth.sample(n_samples, random_state), truth


def _belongs_to(function: Any, package: str) -> bool:
    """Tell a package's own generator from any other, even one that wraps it."""
    module = inspect.getmodule(function)
    is_inside = getattr(module, "__name__", "").startswith(f"{package}.")
    return is_inside and getattr(module, function.__name__, None) is function


def _returned(outputs: Sequence[Any]) -> tuple[Rows, Rows]:
    parts = outputs[: len(outputs) - can_sample(outputs[-1])]
    shapes = [np.shape(part) for part in parts]
    is_in_order = len(parts) == 4 and len(shapes[0]) == len(shapes[1])
    if not is_in_order or shapes[2][:1] not in [(), shapes[0][:1]]:
        raise ValueError(
            "With test_rows='returned', the generator must return X_train, X_test, "
            f"y_train, y_test, in that order. It gave the shapes {shapes}."
        )
    return Rows.check(parts[0], parts[2]), Rows.check(parts[1], parts[3])


def _redrawn(first: Sequence[Any], second: Sequence[Any]) -> tuple[Rows, Rows]:
    train, test = Rows.check(*first[:2]), Rows.check(*second[:2])
    if are_equal(train.X, test.X) and are_equal(train.y, test.y):
        raise ValueError(
            "The generator gave the same rows for two seeds, so models would be tested "
            "on their training rows. It must draw them from its random_state."
        )
    return train, test


def _first_rows(truth: Any, n_rows: int, seed: int, repeat: int) -> Rows:
    """Return the start of an endless sample, so that larger sizes hold smaller ones.

    Classes are spread evenly, as a generator would give each its share of few rows.
    """
    blocks: list[Rows] = []
    while (n_drawn := sum(count_rows(block.X) for block in blocks)) < n_rows:
        rng = derive_generator(seed, "rows", repeat, len(blocks))
        block = Rows(*truth.sample(max(n_drawn, _FIRST_BLOCK), random_state=rng))
        order = np.arange(count_rows(block.X))
        if hasattr(truth, "classes_"):
            order = spread_evenly(codes_of(block.y), rng)
        blocks.append(block.take(order[: n_rows - n_drawn]))
    X, y, _ = zip(*blocks, strict=True)
    return Rows(stack(X, keep_index=False), stack(y, keep_index=False))
