"""The Triton kernels. They use no atomics, so every sum has a fixed order.

Tensors are contiguous, with rows on the first axis. A row holds every run's columns side by side,
which are its *channels*.
"""

import math

import torch
import triton
import triton.language as tl
from torch import Tensor

from nodewise.nn import hashing
from nodewise.nn.cuda.segments import ProductPlan, Segments

MAX_BLOCK_CHANNELS = 64
PRODUCT_BLOCK_SIZE = 512
DROPOUT_BLOCK_SIZE = 2048
UNROLL_COUNT = 8  # independent loads in flight for each thread

_mix_bits = triton.jit(hashing.mix_bits)


@triton.jit(do_not_specialize=["segment_count", "row_count", "group_count", "run_count"])
def _sum_segments(
    starts: tl.tensor,
    lengths: tl.tensor,
    destinations: tl.tensor,
    columns: tl.tensor,
    values: tl.tensor,
    dense: tl.tensor,
    output: tl.tensor,
    partials: tl.tensor,
    segment_count: tl.tensor,
    row_count: tl.tensor,
    group_count: tl.tensor,
    run_count: tl.tensor,
    GROUP_SIZE: tl.constexpr,
    HAS_ENTRIES: tl.constexpr,
    HAS_RUN_VALUES: tl.constexpr,
    BLOCK_SEGMENTS: tl.constexpr,
    BLOCK_CHANNELS: tl.constexpr,
    UNROLL: tl.constexpr,
) -> None:
    channel_count = group_count * GROUP_SIZE  # a known factor lets the compiler vectorise
    segments = tl.program_id(0) * BLOCK_SEGMENTS + tl.arange(0, BLOCK_SEGMENTS)
    channels = tl.program_id(1) * BLOCK_CHANNELS + tl.arange(0, BLOCK_CHANNELS)[None, :]
    is_segment, is_channel = segments < segment_count, channels < channel_count
    start = tl.load(starts + segments, is_segment, 0)
    length = tl.load(lengths + segments, is_segment, 0)
    runs = channels // (channel_count // run_count)

    total = tl.zeros((BLOCK_SEGMENTS, BLOCK_CHANNELS), tl.float32)
    for first in range(0, tl.load(lengths + tl.program_id(0) * BLOCK_SEGMENTS), UNROLL):
        for step in tl.static_range(UNROLL):
            entry, is_entry = start + (first + step), first + step < length
            mask = is_entry[:, None] & is_channel
            if HAS_ENTRIES:
                column = tl.load(columns + entry, is_entry, 0).to(tl.int64)[:, None]
                if HAS_RUN_VALUES:
                    value = tl.load(values + entry[:, None] * run_count + runs, mask, 0.0)
                else:
                    value = tl.load(values + entry, is_entry, 0.0)[:, None]
                total += value * tl.load(dense + column * channel_count + channels, mask, 0.0)
            else:
                total += tl.load(dense + entry[:, None] * channel_count + channels, mask, 0.0)

    row = tl.load(destinations + segments, is_segment, 0)[:, None]
    mask = is_segment[:, None] & is_channel
    tl.store(output + row * channel_count + channels, total, mask & (row < row_count))
    partial_offsets = (row - row_count) * channel_count + channels
    tl.store(partials + partial_offsets, total, mask & (row >= row_count))


def multiply_sparse(plan: ProductPlan, columns: Tensor, values: Tensor, dense: Tensor) -> Tensor:
    """A CSR matrix times `dense`, whose shape is (columns, channels).

    `values` has a value for each entry, or is entries by runs where each run has its own.
    """
    channel_count = dense.shape[1]
    row_count = (
        len(plan.entry_segments.starts) - plan.partial_count + len(plan.partial_segments.starts)
    )
    output = dense.new_empty(row_count, channel_count)
    partials = dense.new_empty(plan.partial_count, channel_count)
    if not channel_count:
        return output
    group_size, block_channels = math.gcd(channel_count, 4), _choose_block_channels(channel_count)
    block_segments = PRODUCT_BLOCK_SIZE // block_channels

    def launch(segments: Segments, source: Tensor, has_entries: bool) -> None:
        count = len(segments.starts)
        grid = triton.cdiv(count, block_segments), triton.cdiv(channel_count, block_channels)
        _sum_segments[grid](
            *segments,
            columns,
            values,
            source,
            output,
            partials,
            count,
            row_count,
            channel_count // group_size,
            values.shape[1] if values.dim() == 2 else 1,
            group_size,
            has_entries,
            has_entries and values.dim() == 2,
            block_segments,
            block_channels,
            UNROLL_COUNT,
        )

    launch(plan.entry_segments, dense, has_entries=True)
    if plan.partial_count:
        launch(plan.partial_segments, partials, has_entries=False)
    return output


@triton.jit(do_not_specialize=["row_count", "group_count", "width", "salt", "threshold"])
def _drop_elements(
    source: tl.tensor,
    output: tl.tensor,
    keys: tl.tensor,
    row_count: tl.tensor,
    group_count: tl.tensor,
    width: tl.tensor,
    salt: tl.tensor,
    threshold: tl.tensor,
    scale: tl.tensor,
    GROUP_SIZE: tl.constexpr,
    BLOCK_ROWS: tl.constexpr,
    BLOCK_CHANNELS: tl.constexpr,
) -> None:
    channel_count = group_count * GROUP_SIZE
    block_count = tl.cdiv(channel_count, BLOCK_CHANNELS)
    row_block, channel_block = tl.program_id(0) // block_count, tl.program_id(0) % block_count
    rows = row_block * BLOCK_ROWS + tl.arange(0, BLOCK_ROWS)[:, None]
    channels = channel_block * BLOCK_CHANNELS + tl.arange(0, BLOCK_CHANNELS)[None, :]
    key = tl.load(keys + channels // width, channels < channel_count, 0)
    bits = _mix_bits(_mix_bits(rows * width + channels % width) + (key + salt))
    offsets = rows.to(tl.int64) * channel_count + channels
    mask = (rows < row_count) & (channels < channel_count)
    factor = tl.where((bits & 0xFFFF) >= threshold, scale, 0.0)
    tl.store(output + offsets, tl.load(source + offsets, mask) * factor, mask)


def apply_dropout(source: Tensor, keys: Tensor, salt: int, threshold: int, scale: float) -> Tensor:
    """`source`, of shape (rows, runs, width), times the mask of `hashing.draw_mask` and `scale`."""
    row_count, run_count, width = source.shape
    output, channel_count = torch.empty_like(source), run_count * width
    group_size, block_channels = math.gcd(channel_count, 4), _choose_block_channels(channel_count)
    block_rows = DROPOUT_BLOCK_SIZE // block_channels
    grid = (triton.cdiv(row_count, block_rows) * triton.cdiv(channel_count, block_channels),)
    sizes = row_count, channel_count // group_size, width
    blocks = group_size, block_rows, block_channels
    _drop_elements[grid](source, output, keys, *sizes, salt, threshold, scale, *blocks)
    return output


def _choose_block_channels(channel_count: int) -> int:
    """Few distinct values, since each is compiled on its own."""
    return 8 if channel_count <= 8 else 32 if channel_count <= 32 else MAX_BLOCK_CHANNELS
