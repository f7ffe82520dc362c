"""Copies lists of tensors, through torch's private multi-tensor kernel where it exists."""

import torch
from torch import Tensor


def copy_tensors(destinations: list[Tensor], sources: list[Tensor]) -> None:
    """Copy each of `sources` into the tensor at the same index of `destinations`."""
    if hasattr(torch, "_foreach_copy_"):
        torch._foreach_copy_(destinations, sources)
        return
    for destination, source in zip(destinations, sources, strict=True):
        destination.copy_(source)
