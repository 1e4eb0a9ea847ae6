"""The only generators and corruptors that a recipe, and so a file, can name."""

from collections.abc import Callable
from typing import Any

import sklearn.datasets

from sklearn_synth import corruption, datasets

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


def generator_name(generator: object) -> str:
    """Return the full name of a known generator, given itself or either name."""
    for name, function in GENERATORS.items():
        if generator in (function, name, function.__name__):
            return name
    raise ValueError(
        "generator should be a make_* function of sklearn_synth or of "
        f"sklearn.datasets, or its name, got {generator!r}."
    )


def corruptor_class(name: str) -> type:
    if name not in CORRUPTORS:
        raise ValueError(f"{name!r} is not one of the corruptors {list(CORRUPTORS)}.")
    return CORRUPTORS[name]
