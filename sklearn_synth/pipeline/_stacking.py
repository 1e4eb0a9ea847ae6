"""A check on corruptors that act one after the other."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np


def check_independent(steps: Iterable[Any]) -> None:
    """Refuse two fitted corruptors that drew the same numbers for the same cells.

    A corruptor's stream comes from its class and its seed. With both in common, the
    second picks the cells that the first did: it adds too little, or flips labels back.
    """
    for first, second in combinations(filter(_picks_cells, steps), 2):
        if type(first) is type(second) and _collide(first, second):
            raise ValueError(
                f"{first!r} and {second!r} have one seed, so the second may pick the "
                "same cells, and repeat or undo the first. Give each a random_state of "
                "its own."
            )


def _picks_cells(step: Any) -> bool:
    has_rate = getattr(type(step), "strength_parameter", None) == "rate"
    return has_rate and hasattr(step, "seed_")


def _collide(first: Any, second: Any) -> bool:
    if first.seed_ != second.seed_:
        return False
    if hasattr(first, "fit_resample"):
        return True
    take_turns = {first.apply_to, second.apply_to} == {"train", "test"}
    return not take_turns and bool(np.isin(first.columns_, second.columns_).any())
