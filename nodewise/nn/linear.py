"""The linear layer of all built-in networks."""

import torch
from torch import Tensor, nn

from nodewise.nn.dense import multiply_rows
from nodewise.nn.run_axis import is_batched
from nodewise.nn.sparse import SparseMatrix, SparseRowSubset, TorchMatrix

# The time of one multiplication in a sparse product, relative to one in a dense product.
RELATIVE_SPARSE_COST = 3


class Linear(nn.Module):
    """H W + b for a sparse or dense H, with Glorot weights and zero biases."""

    def __init__(self, input_width: int, output_width: int, bias: bool = True) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(input_width, output_width)))
        self.bias = nn.Parameter(torch.zeros(output_width)) if bias else None

    def __call__(
        self, h: TorchMatrix | SparseRowSubset, adjacency: SparseMatrix | None = None
    ) -> Tensor:
        """With `adjacency`, the result is A H W + b, multiplied in the cheaper order."""
        weight, bias = self.weight, self.bias
        if adjacency is None:
            result = multiply_rows(h, weight)
        elif isinstance(h, Tensor) and _should_aggregate_first(adjacency, *weight.shape):
            result = multiply_rows(adjacency @ h, weight)
        else:
            result = adjacency @ multiply_rows(h, weight)
        if bias is None:
            return result
        # A batched result is a view, and autograd copies a view that is changed in place.
        return result + bias if is_batched(bias) else result.add_(bias)


def _should_aggregate_first(adjacency: SparseMatrix, input_width: int, output_width: int) -> bool:
    """Whether (A H) W costs less than A (H W)."""
    (target_count, source_count), edge_count = adjacency.shape, adjacency.values.shape[0]
    extra_sparse_cost = RELATIVE_SPARSE_COST * edge_count * (input_width - output_width)
    return extra_sparse_cost < (source_count - target_count) * input_width * output_width
