"""Blocks: for each hop, the submatrix of the adjacency that a network reads."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self, overload

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from nodewise.nn.run_axis import select_rows
from nodewise.nn.sparse import SparseMatrix, SparseRowSubset, TorchMatrix

# Above this share of a node set, computing all its rows is cheaper than gathering a subset.
MAX_GATHERED_SHARE = 0.8


@dataclass(frozen=True)
class RowSelector:
    """A function that selects the rows at `indices`, or all rows if `indices` is None."""

    indices: Tensor | None

    @classmethod
    def from_nodes(cls, nodes: np.ndarray, superset: np.ndarray, device: torch.device) -> Self:
        """Select the rows of `nodes` from those of `superset`. Both are sorted node indices."""
        if len(nodes) == len(superset):
            return cls(None)
        return cls(torch.as_tensor(superset.searchsorted(nodes), device=device))

    @overload
    def __call__(self, rows: Tensor) -> Tensor: ...

    @overload
    def __call__(self, rows: SparseMatrix) -> SparseMatrix | SparseRowSubset: ...

    def __call__(self, rows: TorchMatrix) -> TorchMatrix | SparseRowSubset:
        if self.indices is None:
            return rows
        if isinstance(rows, SparseMatrix):
            return SparseRowSubset(rows, self.indices)
        return select_rows(rows, self.indices)


@dataclass(frozen=True)
class Block:
    """One hop, from source nodes to target nodes, which are a subset of the sources.

    For `h` with a row for each source, `adjacency @ h` aggregates each target's neighbours, and
    `select_targets(h)` gives the targets' own rows.
    """

    adjacencies: list[SparseMatrix]  # one for each of `NetworkInputs.adjacencies`
    select_targets: RowSelector

    @property
    def adjacency(self) -> SparseMatrix:
        return self.adjacencies[0]


class PrecomputedBlock(NamedTuple):
    """Replaces the first block for a layer whose input is already the product A X."""

    target_features: TorchMatrix  # X
    adjacency: None = None

    def select_targets(self, _: TorchMatrix) -> TorchMatrix:
        return self.target_features


def expand_to_superset(nodes: np.ndarray, superset: np.ndarray) -> np.ndarray:
    """`superset` if `nodes` is more than `MAX_GATHERED_SHARE` of it, and otherwise `nodes`."""
    return superset if len(nodes) > MAX_GATHERED_SHARE * len(superset) else nodes


def compute_receptive_field(
    adjacencies: list[sparse.csr_array], nodes: np.ndarray, hop_count: int
) -> list[np.ndarray]:
    """`hop_count + 1` nested, sorted node sets, from the first hop's sources down to `nodes`."""
    all_nodes = np.arange(adjacencies[0].shape[1])
    node_sets = [nodes]
    for _ in range(hop_count):
        if len(nodes) < len(all_nodes):
            is_reached = np.zeros(len(all_nodes), bool)
            for adjacency in adjacencies:
                is_reached[nodes] = is_reached[adjacency[nodes].indices] = True
            nodes = expand_to_superset(np.flatnonzero(is_reached), all_nodes)
        node_sets.append(nodes)
    return node_sets[::-1]


def make_blocks(
    adjacencies: list[sparse.csr_array], node_sets: list[np.ndarray], device: torch.device
) -> list[Block]:
    """A block for each consecutive pair of `node_sets`, as from `compute_receptive_field`."""
    blocks: dict[tuple[int, int], Block] = {}  # the sets are nested, so their sizes identify them
    for sources, targets in pairwise(node_sets):
        if (len(sources), len(targets)) not in blocks:
            submatrices = [
                SparseMatrix.from_scipy(_extract_submatrix(adjacency, targets, sources), device)
                for adjacency in adjacencies
            ]
            selector = RowSelector.from_nodes(targets, sources, device)
            blocks[len(sources), len(targets)] = Block(submatrices, selector)
    return [blocks[len(sources), len(targets)] for sources, targets in pairwise(node_sets)]


def _extract_submatrix(
    adjacency: sparse.csr_array, targets: np.ndarray, sources: np.ndarray
) -> sparse.csr_array:
    """`adjacency[targets][:, sources]`, where `sources` includes every neighbour of `targets`."""
    node_count = adjacency.shape[1]
    rows = adjacency if len(targets) == node_count else adjacency[targets]
    if len(sources) == node_count:
        return rows
    column_by_node = np.empty(node_count, rows.indices.dtype)
    column_by_node[sources] = np.arange(len(sources))
    shape = rows.shape[0], len(sources)
    return sparse.csr_array((rows.data, column_by_node[rows.indices], rows.indptr), shape)
