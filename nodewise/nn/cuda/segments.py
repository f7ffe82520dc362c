"""A CSR matrix's rows as segments of bounded length, so that a hub cannot stall a kernel."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

MIN_SEGMENT_LENGTH = 32
SATURATING_SEGMENT_COUNT = 2**15  # this many occupy a GPU, so larger matrices get longer segments


class Segments(NamedTuple):
    """Ranges of entries, longest first, each of which is summed into one row."""

    starts: Tensor
    lengths: Tensor
    destinations: Tensor  # an output row or, from the row count on, a row of partial sums


class ProductPlan(NamedTuple):
    entry_segments: Segments  # over the matrix's entries
    partial_segments: Segments  # over the partial sums of the rows that were split
    partial_count: int


def plan_product(offsets: Tensor, entry_count: int) -> ProductPlan:
    """Split the rows that `offsets` delimits. The plan fixes each sum's order."""
    offsets, row_count = offsets.long(), len(offsets) - 1
    row_lengths = offsets.diff()
    max_length = max(
        MIN_SEGMENT_LENGTH,
        math.isqrt(int(row_lengths.max())) + 1,  # balances the two passes
        entry_count // SATURATING_SEGMENT_COUNT,
    )
    counts = ((row_lengths + max_length - 1) // max_length).clamp(min=1)
    rows = torch.repeat_interleave(counts)
    ranks = torch.arange(len(rows), device=rows.device) - (counts.cumsum(0) - counts)[rows]
    starts = offsets[rows] + ranks * max_length
    lengths = (offsets[rows + 1] - starts).clamp(max=max_length)
    is_partial = counts[rows] > 1
    destinations = torch.where(is_partial, row_count + is_partial.cumsum(0) - 1, rows)

    split_rows = (counts > 1).nonzero().flatten()
    partial_counts = counts[split_rows]
    return ProductPlan(
        _sort_segments(starts, lengths, destinations),
        _sort_segments(partial_counts.cumsum(0) - partial_counts, partial_counts, split_rows),
        int(partial_counts.sum()),
    )


def _sort_segments(starts: Tensor, lengths: Tensor, destinations: Tensor) -> Segments:
    """Neighbours then have similar lengths, and the longest start first."""
    lengths, order = lengths.sort(descending=True, stable=True)
    return Segments(starts[order], lengths.int(), destinations[order])
