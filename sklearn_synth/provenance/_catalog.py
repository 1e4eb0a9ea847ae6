"""All that a recipe, and so a file, can name: what is built in, and what users add."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import sklearn.datasets

from sklearn_synth import corruption, datasets

T = TypeVar("T")

# Ours come first, so that a bare name means ours where both libraries have it.
GENERATORS: dict[str, Callable[..., Any]] = {
    f"{prefix}.{name}": getattr(module, name)
    for prefix, module in [
        ("sklearn_synth", datasets),
        ("sklearn.datasets", sklearn.datasets),
    ]
    for name in module.__all__
    if name.startswith("make_")
}
CORRUPTORS: dict[str, type] = {
    name: getattr(corruption, name) for name in corruption.__all__
}
_BUILT_IN: dict[str, Any] = {**GENERATORS, **CORRUPTORS}
_PREFIX = "registered."
# Newest last. A replaced object stays, as a recipe may still hold it.
_registered: list[tuple[str, Any]] = []


def register(obj: T, name: str) -> T:
    """Admit a generator, a corruptor class or a parameter of your own to recipes.

    A file records the name, and none of the code. It loads in any program; to verify
    or rebuild it, register the same object under the same name first.

    Parameters
    ----------
    obj : function, class or any other object
        A generator, which takes ``random_state`` and returns X or ``(X, y)``; the class
        of a scikit-learn transformer or sampler; or the value of a parameter, such as
        the function of a :class:`~sklearn_synth.FunctionCorruptor` or a fitted model.
    name : str
        Its name in files. Registering a name again replaces the object.

    Returns
    -------
    obj : object
        The object that was given.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import Recipe, register
    >>> def make_line(n_samples=50, random_state=None):
    ...     X = np.random.default_rng(random_state).random((n_samples, 1))
    ...     return X, 2 * X[:, 0]
    >>> Recipe(register(make_line, "line")).build()
    Dataset from registered.line
      X: (50, 1)
      y: (50,)
    """
    if not isinstance(name, str) or not name:
        raise TypeError(f"name should be a non-empty string, got {name!r}.")
    if any(name in (full, known.__name__) for full, known in _BUILT_IN.items()):
        raise ValueError(f"{name!r} is the name of something built in. Choose another.")
    _registered.append((_PREFIX + name, obj))
    return obj


@dataclass(frozen=True)
class Reference:
    """What a recipe holds in place of an object that is not at hand until it is built.

    That is a truth, or whatever a file names and this program has not registered.
    """

    kind: str  # "registered", "truth" or "corruptor"
    name: str
    params: dict[str, Any] | None = None


def name_of(obj: object) -> str | None:
    """Return the name under which a file can record this very object."""
    known = [*_BUILT_IN.items(), *_registered[::-1]]
    return next((name for name, candidate in known if candidate is obj), None)


def find(name: str, *, required: bool = True) -> Any:
    """Return the object of a full name; None if it is a user's and not required."""
    found = _BUILT_IN.get(name, dict(_registered).get(name))
    if found is None and not name.startswith(_PREFIX):
        raise ValueError(
            f"{name!r} is not one of the corruptors {list(CORRUPTORS)}, a generator "
            "or a registered name."
        )
    if found is None and required:
        short = name.removeprefix(_PREFIX)
        raise ValueError(
            f"The recipe needs {short!r}, which is not registered in this program. "
            f"Call sklearn_synth.register(obj, {short!r}) with the original object."
        )
    return found


def generator_name(generator: object) -> str:
    """Return the full name of a known generator, given itself or either name."""
    if isinstance(generator, str) and generator.startswith(_PREFIX):
        return generator
    for name, known in [*GENERATORS.items(), *_registered[::-1]]:
        short = name.split(".")[-1] if name in GENERATORS else name[len(_PREFIX) :]
        if callable(known) and generator in (known, name, short):
            return name
    raise ValueError(
        "generator should be a make_* function of sklearn_synth or of "
        "sklearn.datasets, one given to sklearn_synth.register, or its name, got "
        f"{generator!r}."
    )
