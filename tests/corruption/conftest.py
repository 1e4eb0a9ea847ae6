import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def mixed():
    """A frame with a column of every common type, some gaps and a repeating index."""
    n = 300
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "real": rng.integers(800, size=n) / 8,
            "count": rng.integers(9, size=n),
            "flag": rng.random(n) < 0.5,
            "text": rng.choice(["ash", "birch", "élm"], n),
            "kind": pd.Categorical(
                rng.choice(["x", "y", "z"], n), ["z", "y", "x", "w"]
            ),
            "date": pd.to_datetime(1_700_000_000 + rng.permutation(n), unit="s"),
            "nullable": pd.array(rng.integers(50, size=n), dtype="Int32"),
            "maybe": pd.array(rng.random(n) < 0.5, dtype="boolean"),
        }
    )
    for name in ["real", "text", "kind", "date", "nullable", "maybe"]:
        frame[name] = frame[name].mask(rng.random(n) < 0.1)
    return frame.set_axis(np.arange(n)[::-1] // 2)
