"""Pictures of data, of decision boundaries and of corruption."""

from sklearn_synth.plotting._boundaries import plot_boundaries
from sklearn_synth.plotting._corruption import plot_corruption
from sklearn_synth.plotting._dataset import plot_dataset

__all__ = ["plot_boundaries", "plot_corruption", "plot_dataset"]
