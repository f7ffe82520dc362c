"""Rows times weights, where each run has its own weights."""

from typing import Any

import torch
from torch import Tensor

from nodewise.nn.run_axis import over_runs

MIN_CHUNK_ROWS = 128
MAX_CHUNK_COUNT = 256


@over_runs
def multiply_runs(h: Tensor, weight: Tensor) -> Tensor:
    """(rows, runs or 1, inputs) times (inputs, runs, outputs), giving (rows, runs, outputs)."""
    if h.shape[1] == 1:
        return (h.squeeze(1) @ weight.flatten(1)).unflatten(1, weight.shape[1:])
    return _RunProduct.apply(h.contiguous(), weight.transpose(0, 1))


class _RunProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, h: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(h, weight)
        return _multiply_rows(h, weight)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor]:
        (h, weight), gradient = ctx.saved_tensors, gradient.contiguous()
        h_gradient = _multiply_rows(gradient, weight.mT) if ctx.needs_input_grad[0] else None
        return h_gradient, _sum_outer_products(h, gradient)


def _multiply_rows(h: Tensor, weight: Tensor) -> Tensor:
    output = h.new_empty(*h.shape[:2], weight.shape[2])
    torch.bmm(h.transpose(0, 1), weight, out=output.transpose(0, 1))
    return output


def _sum_outer_products(left: Tensor, right: Tensor) -> Tensor:
    """Each run's leftᵀ right, as (runs, left's width, right's width).

    cuBLAS gives each small output matrix to one multiprocessor, however many rows it sums. So
    interleaved chunks of the rows are summed as separate matrices, which needs no copy.
    """
    row_count, run_count, _ = left.shape
    chunk_rows = max(MIN_CHUNK_ROWS, left.shape[2], right.shape[2])
    chunk_count = min(MAX_CHUNK_COUNT, row_count // chunk_rows)

    def multiply(left: Tensor, right: Tensor) -> Tensor:
        return torch.bmm(left.permute(1, 2, 0), right.transpose(0, 1))

    if chunk_count < 2:
        return multiply(left, right)
    end = row_count - row_count % chunk_count
    chunks = (side[:end].view(-1, chunk_count * run_count, side.shape[2]) for side in (left, right))
    total = multiply(*chunks).unflatten(0, (chunk_count, run_count)).sum(0)
    return total.add_(multiply(left[end:], right[end:])) if end < row_count else total
