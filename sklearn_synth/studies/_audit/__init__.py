"""Which faults in which columns hurt a fitted model."""

from sklearn_synth.studies._audit._result import Audit
from sklearn_synth.studies._audit._run import audit

__all__ = ["Audit", "audit"]
