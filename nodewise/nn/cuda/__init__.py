"""Triton kernels for the sparse product and for dropout, which need a C compiler at run time."""

from functools import cache
from importlib import import_module
from types import ModuleType

import torch


@cache
def load_kernels() -> ModuleType | None:
    """The kernel module, or None where Triton is absent or cannot compile for this GPU."""
    try:
        kernels = import_module("nodewise.nn.cuda.kernels")
        keys = torch.zeros(1, dtype=torch.int32, device="cuda")
        kernels.apply_dropout(torch.ones(1, 1, 1, device="cuda"), keys, 0, 0, 1.0)
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # ImportError, or any error of the compiler toolchain
        reason = f"{type(error).__name__}: {error}".splitlines()[0]
        print(f"Triton is unavailable ({reason}), so the GPU runs slower kernels.", flush=True)
        return None
    return kernels
