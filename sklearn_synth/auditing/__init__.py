"""Which faults in which columns hurt a fitted model."""

from sklearn_synth.auditing._result import Audit
from sklearn_synth.auditing._run import audit

__all__ = ["Audit", "audit"]
