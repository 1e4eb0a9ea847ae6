"""The parameters that both estimators take: their defaults, meaning and checks."""

import re
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real

import numpy as np
import torch
from numpy.typing import ArrayLike

from sklearn_synth._random import RandomStateLike
from sklearn_synth._sklearn import Interval, StrOptions
from sklearn_synth._validation import COUNT, NON_NEGATIVE, POSITIVE, RANDOM_STATE
from sklearn_synth.neural_network._activations import ACTIVATIONS


@dataclass(repr=False, eq=False)
class Settings:
    """The estimators inherit their constructor from this class."""

    hidden_layer_sizes: ArrayLike = (12, 12)
    activation: str = "tanh"
    _: KW_ONLY
    solver: str = "auto"
    alpha: float | str = "auto"
    max_iter: int = 5000
    tol: float = 1e-5
    batch_size: int | str = "auto"
    learning_rate_init: float = 0.001
    shuffle: bool = True
    early_stopping: bool = False
    validation_fraction: float = 0.1
    n_iter_no_change: int = 10
    standardize: bool = True
    warm_start: bool = False
    device: str | torch.device = "cpu"
    verbose: bool = False
    random_state: RandomStateLike = None

    def _changed(self, *names: str) -> list[str]:
        """Return those of the parameters that are not at their default."""
        return [
            name for name in names if getattr(self, name) != getattr(Settings, name)
        ]


CONSTRAINTS: dict[str, list] = {
    "hidden_layer_sizes": ["array-like", COUNT],
    "activation": [StrOptions(set(ACTIVATIONS))],
    "solver": [StrOptions({"auto", "lbfgs", "adam"})],
    "alpha": [StrOptions({"auto"}), NON_NEGATIVE],
    "max_iter": [COUNT],
    "tol": [NON_NEGATIVE],
    "batch_size": [StrOptions({"auto"}), COUNT],
    "learning_rate_init": [POSITIVE],
    "shuffle": ["boolean"],
    "early_stopping": ["boolean"],
    "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
    "n_iter_no_change": [Interval(Real, 1, np.inf, closed="both")],
    "standardize": ["boolean"],
    "warm_start": ["boolean"],
    "device": [str, torch.device],
    "verbose": ["verbose"],
    "random_state": RANDOM_STATE,
}

PARAMETERS_DOC = """hidden_layer_sizes : int or array-like of int, default=(12, 12)
        The number of units in each hidden layer.

    activation : {"tanh", "relu", "logistic", "identity"}, default="tanh"
        The function that hidden units apply.

    solver : {"auto", "lbfgs", "adam"}, default="auto"
        "lbfgs" is a full-batch quasi-Newton method, and "adam" learns from
        minibatches. "auto" takes "adam" above 20,000 rows, or if a parameter that
        only Adam uses is set, and "lbfgs" otherwise.

    alpha : float or "auto", default="auto"
        Strength of the penalty ``alpha * sum(W**2) / (2 * n)`` on the weights, where
        ``n`` is the number of rows, or their total weight. "auto" chooses it by
        cross-validation on the training rows, and raises it for features that prove
        useless; see :ref:`the guide <self_tuning>`.

    max_iter : int, default=5000
        The most steps of "lbfgs", or epochs of "adam". Reaching it gives a
        :class:`~sklearn.exceptions.ConvergenceWarning`. The search of
        ``alpha="auto"`` comes before these, and is not counted.

    tol : float, default=1e-5
        "lbfgs" stops when no entry of the gradient exceeds `tol`, or when
        `n_iter_no_change` steps together lower the loss by less than that share of
        it. For "adam" and for early stopping, it is the smallest change that counts
        as an improvement.

    batch_size : int or "auto", default="auto"
        Rows in a minibatch of "adam"; "auto" is 200.

    learning_rate_init : float, default=0.001
        The step size of "adam".

    shuffle : bool, default=True
        Whether "adam" draws new minibatches in each epoch.

    early_stopping : bool, default=False
        Whether to hold out rows, stop when neither their score nor their loss
        improves, and keep the weights that scored best. It works with both solvers.

    validation_fraction : float, default=0.1
        The share of the rows that early stopping holds out.

    n_iter_no_change : int, default=10
        How many iterations without improvement are tolerated; see `tol`. Early
        stopping allows "lbfgs" ten times as many, since a step is less than an epoch.

    standardize : bool, default=True
        Whether to train on standardised features and, in regression, targets. The
        fitted weights apply to the original units either way.

    warm_start : bool, default=False
        Whether `fit` starts from the weights of the previous fit.

    device : str or torch.device, default="cpu"
        Where to train: "cpu", "cuda" or "cuda:N". Predictions are made on the CPU.

    verbose : bool, default=False
        Whether to show a progress bar.

    random_state : int, RandomState, Generator or None, default=None
        Seeds the first weights, the folds, the minibatches and the validation split."""

ATTRIBUTES_DOC = """coefs_ : list of ndarray of shape (fan_in, fan_out)
        Each layer's weights.

    intercepts_ : list of ndarray of shape (fan_out,)
        Each layer's biases.

    alpha_ : float
        The strength of the penalty: `alpha`, or what "auto" chose.

    penalty_factors_ : ndarray of shape (`n_features_in_`,)
        What `alpha_` is multiplied by for the weights that leave each feature. All are
        1, unless "auto" found it better to suppress some features. They do not
        measure importance: a linear effect needs only small weights.

    loss_ : float
        The penalised training loss, in the units trained on. For "adam" it is the
        mean over an epoch's minibatches.

    best_loss_ : float or None
        The lowest loss in `loss_curve_`; None with early stopping.

    loss_curve_ : list of float
        The loss after each iteration.

    validation_scores_ : list of float or None
        With early stopping, the held-out score after each iteration.

    best_validation_score_ : float or None
        With early stopping, the held-out score of the weights that were kept.

    solver_ : str
        The solver that ran.

    n_iter_ : int
        The number of iterations of the latest call.

    t_ : int
        The number of rows that the solver has seen, over all iterations and calls.

    n_layers_ : int
        The number of layers, with the input and the output.

    n_outputs_ : int
        The number of output units.

    out_activation_ : str
        The function applied to the output units.

    n_features_in_ : int
        The number of features seen in `fit`.

    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if X had names that are all strings."""


def check_hidden_layer_sizes(sizes: ArrayLike) -> None:
    """Raise unless the sizes are positive integers."""
    items = np.atleast_1d(np.array(sizes, dtype=object)).tolist()
    if not all(isinstance(size, Integral) and int(size) > 0 for size in items):
        raise ValueError(
            f"hidden_layer_sizes must be positive integers; got {sizes!r}."
        )


def check_device(device: str | torch.device) -> torch.device:
    """Return the device, if this machine has it."""
    if not re.fullmatch(r"(cpu|cuda)(:\d+)?", str(device)):
        raise ValueError(f"device must be 'cpu', 'cuda' or 'cuda:N'; got {device!r}.")
    device = torch.device(device)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ValueError(
            f"device='{device}' is not available: torch {torch.__version__} finds "
            f"{torch.cuda.device_count()} CUDA devices. Use device='cpu', or a CUDA "
            "build of torch on a machine with a GPU."
        )
    return device
