"""What every distribution can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from sklearn_synth.distributions._arrays import blocks
from sklearn_synth.distributions._integration import integrate_unit_cube
from sklearn_synth.distributions._latent import Latent


class Distribution(ABC):
    """A distribution of rows, with the distribution of y at each of them."""

    __match_args__: ClassVar[tuple[str, ...]]  # A subclass is a dataclass.

    @property
    @abstractmethod
    def n_features(self) -> int:
        """The number of columns."""

    @property
    def classes(self) -> np.ndarray | None:
        """The class labels, or None if y is a response."""
        return None

    @property
    def n_times(self) -> int | None:
        """The length of a run, if the rows are a series in time."""
        return None

    @property
    def takes_counts(self) -> bool:
        """Whether `sample` takes one count for each class."""
        return False

    def describe(self) -> str:
        """Return the repr of this distribution's truth: its name and its numbers."""
        fields = {name: getattr(self, name) for name in self.__match_args__}
        shown = [f"{k}={v:g}" for k, v in fields.items() if isinstance(v, int | float)]
        return f"{type(self).__name__}Truth({', '.join(shown)})"

    @property
    def width(self) -> int:
        """The cells of working memory that `conditional` needs for one row."""
        return self.n_features + (1 if self.classes is None else len(self.classes))

    @abstractmethod
    def sample(
        self, n_samples: Any, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return X and y of independent rows, or of one run of a series."""

    @abstractmethod
    def conditional(self, X: np.ndarray) -> Any:
        """Return p(y | x) at each row: class probabilities, or `Responses`."""

    def evaluate(self, X: np.ndarray, function: Callable[[Any], Any]) -> np.ndarray:
        """Return a function of `conditional` at each row, a block at a time."""
        pieces = (X[rows] for rows in blocks(len(X), self.width))
        return np.concatenate([function(self.conditional(piece)) for piece in pieces])

    @property
    def n_uniform(self) -> int:
        """The number of uniform variables that `conditional_at` takes."""
        raise NotImplementedError

    def conditional_at(self, unit: np.ndarray) -> Any:
        """Map uniform points of the unit cube to the `conditional` of random rows."""
        raise NotImplementedError

    def average(self, function: Callable[[Any], Any]) -> Any:
        """Return the mean over all rows of a function of `conditional`."""
        return integrate_unit_cube(
            lambda unit: function(self.conditional_at(unit)),
            self.n_uniform,
            self.width,
            relative=self.classes is None,
        )

    def bayes_error(self) -> float:
        """Return the lowest error rate, or the lowest mean squared error."""
        if self.classes is None:
            return float(self.average(lambda responses: responses.variance()))
        return float(self.average(lambda posterior: 1 - posterior.max(axis=1)))

    def class_shares(self) -> np.ndarray:
        """Return the probability of each class before X is seen."""
        return self.average(lambda posterior: posterior)

    def support(self) -> np.ndarray:
        """Mark the columns that p(y | x) is a function of."""
        return np.ones(self.n_features, dtype=bool)

    def rows_at(self, unit: np.ndarray) -> np.ndarray:
        """Return a row for each point of the unit cube; by default, a random one."""
        return self.sample(len(unit), np.random.default_rng(0))[0]

    def latent(self) -> Latent:
        """Return the form in which hidden cells can be integrated out."""
        raise NotImplementedError("the joint distribution of its columns is not known")

    def log_density(self, X: np.ndarray) -> np.ndarray:
        """Return log p(x), with its constants."""
        return self.latent().log_density(X)

    def blurred(self, std: float) -> "Distribution | None":
        """Return the closed form of Gaussian noise on every column, if there is one."""
        return None

    def map_features(self, damage: Callable[["Distribution"], Any]) -> "Distribution":
        """Apply `damage` beneath any damage to the target."""
        return damage(self)
