"""Dropout in a batch. A run's masks depend on its seed alone, on any device and in any batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from nodewise.nn.cuda import load_kernels
from nodewise.nn.hashing import draw_mask
from nodewise.nn.run_axis import over_runs

LEVEL_COUNT = 2**16
SALT_INCREMENT = 0x2545F491  # separates the dropout layers of one step
KEY_INCREMENT = 0x61C88647  # odd, so a key repeats only after 2^32 steps


class MaskStream:
    """The random state that all dropout layers of a batch share."""

    def __init__(self, seeds: Sequence[int], device: torch.device) -> None:
        states = np.stack([np.random.SeedSequence(seed).generate_state(1) for seed in seeds])
        self.keys = torch.as_tensor(states.view(np.int32), device=device)  # runs by 1
        self.batched_key = self.keys  # inside torch.vmap, its view of `keys`
        self._call_count = 0

    def start_step(self) -> None:
        """Advance the keys on the device, so that a CUDA graph's replay draws new masks."""
        self.keys += KEY_INCREMENT
        self._call_count = 0

    def apply_dropout(self, rows: Tensor, rate: float) -> Tensor:
        self._call_count += 1
        salt = self._call_count * SALT_INCREMENT % 2**31
        return _drop_run_elements(rows, self.batched_key, salt, int(rate * LEVEL_COUNT))


@over_runs
def _drop_run_elements(rows: Tensor, keys: Tensor, salt: int, threshold: int) -> Tensor:
    rows = rows.expand(-1, keys.shape[1], *rows.shape[2:])
    return _Dropout.apply(rows, keys.flatten(), salt, threshold)


class _Dropout(torch.autograd.Function):
    """The backward pass draws the mask again, so none is stored."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, *mask_arguments: Any) -> Tensor:
        ctx.mask_arguments = mask_arguments
        return _apply_mask(rows, *mask_arguments)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        return _apply_mask(gradient, *ctx.mask_arguments), None, None, None


def _apply_mask(rows: Tensor, keys: Tensor, salt: int, threshold: int) -> Tensor:
    scale = LEVEL_COUNT / (LEVEL_COUNT - threshold)
    flat = rows.contiguous().view(*rows.shape[:2], rows.shape[2:].numel())
    if rows.is_cuda and (kernels := load_kernels()):
        return kernels.apply_dropout(flat, keys, salt, threshold, scale).view(rows.shape)
    mask = draw_mask(len(flat), flat.shape[2], keys, salt, threshold)
    return (flat * mask * scale).view(rows.shape)
