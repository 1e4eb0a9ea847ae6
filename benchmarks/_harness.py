"""Side-by-side timing, and the record that every benchmark reports."""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Ratio:
    """A measured ratio, with the bound that it should meet, if it has one."""

    name: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f">= {self.at_least:g}"
        return "" if self.at_most is None else f"<= {self.at_most:g}"

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)


def seconds(job: Callable[[], object]) -> float:
    """Time one call."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def race(*jobs: Callable[[], object], repeats: int = 5) -> list[float]:
    """Return each job's median time. Jobs take turns, so drift hits all alike."""
    rounds = [[seconds(job) for job in jobs] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def versus(ours: float, theirs: float) -> str:
    """Describe two times for `Ratio.detail`."""
    return f"{ours * 1e3:,.4g} ms against {theirs * 1e3:,.4g} ms"


def peak_bytes(job: Callable[[], object]) -> int:
    """Return the most memory that Python and NumPy held for one call."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
