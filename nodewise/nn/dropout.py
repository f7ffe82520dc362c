"""Dropout from raw random bits, which on a CPU is many times faster than torch's Bernoulli draw."""

from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from nodewise.nn.batched.masks import MaskStream
from nodewise.nn.replay import draw_random_tensor
from nodewise.nn.sparse import SparseMatrix

Rows = TypeVar("Rows", Tensor, SparseMatrix, Tensor | SparseMatrix)


class Dropout(nn.Module):
    """Of a sparse matrix it drops only stored entries. `rate` is rounded down to 1/65,536."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.mask_stream: MaskStream | None = None  # set in a batch of runs
        self.sample_dtype = np.dtype(np.uint8 if (rate * 256).is_integer() else np.uint16)
        level_count = 256**self.sample_dtype.itemsize
        self.threshold = int(rate * level_count)
        self.scale = level_count / (level_count - self.threshold)

    @cached_property
    def bit_generator(self) -> np.random.SFC64:
        """Seeded at first use, so that an unused layer draws nothing from torch's generator."""
        return np.random.SFC64(int(torch.randint(2**62, ())))

    def __call__(self, rows: Rows) -> Rows:
        if not self.training or not self.threshold:
            return rows
        if isinstance(rows, SparseMatrix):
            return SparseMatrix(rows.pattern, self(rows.values))
        if self.mask_stream:
            return self.mask_stream.apply_dropout(rows, self.rate)
        if rows.is_cuda:
            return nn.functional.dropout(rows, self.rate)
        mask = draw_random_tensor(partial(self._draw_mask, rows.numel())).view(rows.shape)
        return rows * mask.to(rows.dtype).mul_(self.scale)

    def _draw_mask(self, size: int) -> np.ndarray:
        words = self.bit_generator.random_raw(size * self.sample_dtype.itemsize // 8 + 1)
        return (words.view(self.sample_dtype)[:size] >= self.threshold).view(np.uint8)
