"""All that the package uses of torch's private names."""

import ctypes

import torch

# Each multiplies a gradient by an activation's slope, and writes to `grad_input`.
tanh_backward = torch.ops.aten.tanh_backward.grad_input
sigmoid_backward = torch.ops.aten.sigmoid_backward.grad_input
threshold_backward = torch.ops.aten.threshold_backward.grad_input

# The kernel of torch.optim.Adam(fused=True), whose Python wrapper takes longer than a
# small network's whole step.
fused_adam = torch._fused_adam_

# Sets the calling thread's limit and returns the previous one. Where torch has MKL, it
# is linked in statically and threadpoolctl cannot see it.
swap_mkl_threads = getattr(
    ctypes.CDLL(torch._C.__file__), "MKL_Set_Num_Threads_Local", lambda n_threads: 0
)
