"""Counter-based dropout masks: an element's bits depend only on its index and its run's key."""

import torch
from torch import Tensor


def mix_bits(bits):  # type: ignore[no-untyped-def]  # Triton compiles it, and reads annotations
    """Wellons' lowbias32 hash, on int32 tensors of torch or Triton. Masks make shifts logical."""
    bits = (bits ^ ((bits >> 16) & 0xFFFF)) * 0x7FEB352D
    bits = (bits ^ ((bits >> 15) & 0x1FFFF)) * -0x7B935975
    return bits ^ ((bits >> 16) & 0xFFFF)


def draw_mask(row_count: int, width: int, keys: Tensor, salt: int, threshold: int) -> Tensor:
    """Booleans of shape (rows, runs, width), each false with probability `threshold` / 65,536."""
    indices = torch.arange(row_count * width, device=keys.device).int().view(row_count, 1, width)
    return (mix_bits(mix_bits(indices) + (keys + salt).view(-1, 1)) & 0xFFFF) >= threshold
