"""Keeps small networks on one thread, without touching torch's global settings.

Their products take microseconds, less than waking a second thread does. One thread is
up to three times faster, and gives the same digits whatever ``n_jobs`` is.
"""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import scipy.linalg  # noqa: F401  Its BLAS must be loaded before the search below.
import torch
from threadpoolctl import ThreadpoolController

_MAX_SERIAL_PARAMETERS = 20_000

_POOLS = ThreadpoolController()
_OPENMP = _POOLS.select(user_api="openmp")
_BLAS = _POOLS.select(user_api="blas")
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


class _SerialBlas:
    """Stops NumPy's and SciPy's threads from competing with torch's during a fit.

    OpenBLAS has one setting for the process, so the last fit to end restores it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_users = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_users:
                self._limit.enter_context(_BLAS.limit(limits=1))
            self._n_users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._n_users -= 1
            if not self._n_users:
                self._limit.close()


serial_blas = _SerialBlas()
