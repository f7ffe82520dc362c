"""Context managers that change torch's process-wide settings for the duration of a run."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def use_cpu_settings(thread_count: int) -> Iterator[None]:
    """Set torch's thread count, and flush denormal numbers to zero."""
    previous_thread_count = torch.get_num_threads()
    torch.set_num_threads(thread_count)
    torch.set_flush_denormal(True)  # weight decay makes unused weights denormal, which is slow
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(previous_thread_count)


@contextmanager
def use_deterministic_kernels(device: torch.device) -> Iterator[None]:
    """On a GPU, replace the scatter kernels of PyG's layers, whose summation order varies."""
    if device.type == "cpu" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)
