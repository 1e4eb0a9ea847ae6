"""Keeps small networks on one thread, without touching torch's global settings.

Their products take microseconds, less than waking a second thread does. One thread is
up to three times faster, and gives the same digits whatever ``n_jobs`` is.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import ThreadpoolController

from sklearn_synth.neural_network._torch import swap_mkl_threads

_MAX_SERIAL_PARAMETERS = 10_000

# These runtimes, which are the ones that torch is built with, keep a limit per thread.
_OPENMP = ThreadpoolController().select(prefix=["libgomp", "libiomp", "libomp"])


@contextmanager
def torch_threads(n_parameters: int) -> Iterator[None]:
    """Run a small network's operations serially, in the calling thread only."""
    if n_parameters > _MAX_SERIAL_PARAMETERS:
        yield
        return
    torch.get_num_threads()  # A thread's first use of torch would overwrite the limit.
    mkl_threads = swap_mkl_threads(1)
    try:
        with _OPENMP.limit(limits=1):
            yield
    finally:
        swap_mkl_threads(mkl_threads)
