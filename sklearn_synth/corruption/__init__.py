from sklearn_synth.corruption._labels import LabelFlipper
from sklearn_synth.corruption._responses import ResponseContaminator

__all__ = [
    "LabelFlipper",
    "ResponseContaminator",
]
