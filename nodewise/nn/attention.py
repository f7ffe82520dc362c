"""Attention over a block's edges as sparse products, which store no message for each edge."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import leaky_relu, leaky_relu_, pad

from nodewise.data.matrices import as_csr
from nodewise.nn.dropout import Dropout
from nodewise.nn.run_axis import select_rows
from nodewise.nn.sparse import SparseMatrix, SparsityPattern

NEGATIVE_SLOPE = 0.2  # of LeakyReLU


class _MultiHeadEdges:
    """A block-diagonal pattern with one copy of `pattern` for each head."""

    def __init__(self, pattern: SparsityPattern, head_count: int) -> None:
        device = pattern.columns.device
        columns, offsets = pattern.columns.cpu().numpy(), pattern.offsets.cpu().numpy()
        block = sparse.csr_array((np.ones(len(columns), bool), columns, offsets), pattern.shape)
        diagonal = as_csr(sparse.block_diag([block] * head_count, "csr"))
        self.pattern = SparsityPattern.from_scipy(diagonal, device)
        rows = np.arange(diagonal.shape[0]).repeat(np.diff(diagonal.indptr))
        self.source_indices = self.pattern.columns
        self.target_indices = torch.as_tensor(rows, device=device)


# By pattern and head count.
_EDGE_CACHE: WeakKeyDictionary[SparsityPattern, dict[int, _MultiHeadEdges]] = WeakKeyDictionary()


def aggregate_with_attention(
    pattern: SparsityPattern,
    source_scores: Tensor,
    target_scores: Tensor,
    messages: Tensor,
    dropout: Dropout,
) -> Tensor:
    """For each target i and head, sum_j softmax_j(LeakyReLU(s_j + t_i)) m_j over its sources j.

    Args:
        pattern: The edges, as targets by sources. Every row must have an entry.
        source_scores: s, as sources by heads.
        target_scores: t, as targets by heads.
        messages: m, as sources by heads by width.
        dropout: Applied to the attention coefficients.

    Returns:
        One row for each target, with the heads concatenated.
    """
    _, head_count, width = messages.shape
    cached_edges = _EDGE_CACHE.setdefault(pattern, {})
    if head_count not in cached_edges:
        cached_edges[head_count] = _MultiHeadEdges(pattern, head_count)
    edges = cached_edges[head_count]
    source_scores, target_scores, messages = (
        tensor.transpose(0, 1).flatten(0, 1) for tensor in (source_scores, target_scores, messages)
    )
    with torch.no_grad():
        scores = select_rows(source_scores, edges.source_indices)
        leaky_relu_(scores.add_(select_rows(target_scores, edges.target_indices)), NEGATIVE_SLOPE)
        max_scores = torch.full_like(target_scores, -torch.inf)
        max_scores.scatter_reduce_(0, edges.target_indices, scores, "amax")
        shifted_scores = select_rows(max_scores.neg(), edges.target_indices).add_(scores)
        weights = shifted_scores.exp_().copysign_(scores)

    def sum_weighted_rows(weights: Tensor, rows: Tensor) -> Tensor:
        return _WeightedSum.apply(source_scores, target_scores, rows, weights, edges.pattern)

    if (dropped_weights := dropout(weights)) is weights:  # one product gives both sums
        sums = sum_weighted_rows(weights, pad(messages, (0, 1), value=1))
        numerators, denominators = sums.split([width, 1], 1)
    else:
        numerators = sum_weighted_rows(dropped_weights, messages)
        denominators = sum_weighted_rows(weights, torch.ones_like(messages[:, :1]))
    return (numerators / denominators).view(head_count, -1, width).transpose(0, 1).flatten(1)


class _WeightedSum(torch.autograd.Function):
    """W H for W_ij = exp(LeakyReLU(s_j + t_i)). `weights` is W with the sign of s_j + t_i.

    W's derivative by s_j or t_i is W times the slope, so their gradients are sparse products too.
    """

    generate_vmap_rule = True

    @staticmethod
    def forward(
        source_scores: Tensor,
        target_scores: Tensor,
        h: Tensor,
        weights: Tensor,
        pattern: SparsityPattern,
    ) -> Tensor:
        return SparseMatrix(pattern, weights.abs()) @ h

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        _, _, h, weights, ctx.pattern = inputs
        ctx.save_for_backward(h, weights)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        def differentiate_weights(pattern: SparsityPattern, weights: Tensor) -> SparseMatrix:
            return SparseMatrix(pattern, leaky_relu(weights, NEGATIVE_SLOPE).abs_())

        (h, weights), (transposed_pattern, order) = ctx.saved_tensors, ctx.pattern.transposed
        target_terms = gradient * (differentiate_weights(ctx.pattern, weights) @ h)
        weights = select_rows(weights, order)
        source_terms = h * (differentiate_weights(transposed_pattern, weights) @ gradient)
        ones = h.new_ones(h.shape[1])  # for short rows, a product is several times faster than sum
        h_gradient = SparseMatrix(transposed_pattern, weights.abs_()) @ gradient
        return source_terms @ ones, target_terms @ ones, h_gradient, None, None
