"""Keeps small networks on one thread, without touching torch's global settings.

Their products take microseconds, less than waking a second thread does. One thread is
up to three times faster, and gives the same digits whatever ``n_jobs`` is.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import ThreadpoolController

_MAX_SERIAL_PARAMETERS = 10_000

# These runtimes, which are the ones that torch is built with, keep a limit per thread.
_OPENMP = ThreadpoolController().select(prefix=["libgomp", "libiomp", "libomp"])
# Where torch has MKL, it is linked in statically and threadpoolctl cannot see it.
_swap_mkl_threads = getattr(
    ctypes.CDLL(torch._C.__file__), "MKL_Set_Num_Threads_Local", lambda n_threads: 0
)


@contextmanager
def torch_threads(n_parameters: int) -> Iterator[None]:
    """Run a small network's operations serially, in the calling thread only."""
    if n_parameters > _MAX_SERIAL_PARAMETERS:
        yield
        return
    torch.get_num_threads()  # A thread's first use of torch would overwrite the limit.
    mkl_threads = _swap_mkl_threads(1)
    try:
        with _OPENMP.limit(limits=1):
            yield
    finally:
        _swap_mkl_threads(mkl_threads)
