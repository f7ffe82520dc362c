"""The product of node rows and a weight matrix.

On a CPU it calls oneDNN's private linear operator, which takes at most half the time of `@`.
Without that operator, it is `@`.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor

from nodewise.nn.batched.products import multiply_runs
from nodewise.nn.run_axis import is_batched
from nodewise.nn.sparse import SparseRowSubset, TorchMatrix

MIN_ONEDNN_ROWS = 1000  # with fewer, the call's overhead exceeds the gain


@cache
def has_onednn_product() -> bool:
    return torch.backends.mkldnn.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise")


def multiply_rows(h: TorchMatrix | SparseRowSubset, weight: Tensor) -> Tensor:
    """`h @ weight`, by the fastest kernel for the device and the shape."""
    if not isinstance(h, Tensor):
        return h @ weight
    if is_batched(weight):
        return multiply_runs(h, weight)
    if h.shape[0] >= MIN_ONEDNN_ROWS and h.is_cpu and has_onednn_product():
        return _OnednnProduct.apply(h, weight)
    return h @ weight


def _multiply_with_onednn(left: Tensor, right: Tensor) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(left, right.t(), None, "none", [], "")


class _OnednnProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, h: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(h, weight)
        return _multiply_with_onednn(h, weight)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor]:
        (h, weight), gradient = ctx.saved_tensors, gradient.contiguous()
        h_gradient = None
        if ctx.needs_input_grad[0]:
            h_gradient = _multiply_with_onednn(gradient, weight.t())
        # oneDNN copies a transposed left operand, so that should be the narrower matrix.
        if h.shape[1] < gradient.shape[1]:
            return h_gradient, _multiply_with_onednn(h.t(), gradient)
        return h_gradient, _multiply_with_onednn(gradient.t(), h.contiguous()).t().contiguous()
