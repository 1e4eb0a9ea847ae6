"""Controlled experiments for scikit-learn.

Make data whose mechanism is known, damage it in a stated way, train on it, and see
how far a model falls from the best possible one.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from sklearn_synth._version import __version__ as __version__

# A name is looked up in the ``__all__`` of each in turn, so that nobody waits for
# matplotlib or torch without needing them.
_SUBPACKAGES = (
    "corruption",
    "pipeline",
    "truth",
    "datasets",
    "studies",
    "auditing",
    "provenance",
    "plotting",
    "neural_network",
)

if TYPE_CHECKING:
    from sklearn_synth.auditing import *  # noqa: F403
    from sklearn_synth.corruption import *  # noqa: F403
    from sklearn_synth.datasets import *  # noqa: F403
    from sklearn_synth.neural_network import *  # noqa: F403
    from sklearn_synth.pipeline import *  # noqa: F403
    from sklearn_synth.plotting import *  # noqa: F403
    from sklearn_synth.provenance import *  # noqa: F403
    from sklearn_synth.studies import *  # noqa: F403
    from sklearn_synth.truth import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name in _SUBPACKAGES:
            return import_module(f"{__name__}.{name}")
        subpackages = map(__getattr__, _SUBPACKAGES)
        if name == "__all__":
            return sorted(public for home in subpackages for public in home.__all__)
        for home in () if name.startswith("_") else subpackages:
            if name in home.__all__:
                return getattr(home, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
