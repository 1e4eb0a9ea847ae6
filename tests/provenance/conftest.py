import pytest

from sklearn_synth import CategorySwapper, LabelFlipper, MCARMasker, Recipe


@pytest.fixture(scope="session")
def dataset():
    """A table with categories and gaps; data/format_1.zip was saved from this."""
    params = {
        "n_samples": 40,
        "categorical": {"région": {"north": (0.5, 1.0), "south": (0.5, -1.0)}},
        "numeric": {"age": 0.5},
        "random_state": 0,
    }
    corruptors = [
        CategorySwapper(0.2, unseen=True, apply_to="test", random_state=1),
        MCARMasker(0.2, random_state=2),
        LabelFlipper(0.25, random_state=3),
    ]
    split = {"sizes": (0.6, 0.2, 0.2), "random_state": 4}
    return Recipe("make_mixed_table", params, corruptors, split).build()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "dataset.zip"
