"""Mini-batches of training nodes with sampled neighbourhoods, as views of the usual blocks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse

from nodewise.nn.blocks import Block, RowSelector
from nodewise.nn.network import NetworkInputs
from nodewise.nn.sparse import SparseMatrix, to_torch
from nodewise.nn.views import View


@dataclass(frozen=True)
class NeighborSampler:
    inputs: NetworkInputs
    batch_size: int
    fanouts: list[int]  # the neighbours sampled for a node at each hop, from the batch outwards
    device: torch.device

    @cached_property
    def self_loop_weights(self) -> np.ndarray:
        return self.inputs.adjacencies[0].diagonal()

    def iterate_batches(
        self, nodes: np.ndarray, generator: np.random.Generator
    ) -> Iterator[tuple[View, np.ndarray]]:
        """Yield each batch's view and its indices in `nodes`. Batch sizes differ by at most 1."""
        batch_count = math.ceil(len(nodes) / self.batch_size)
        for indices in map(np.sort, np.array_split(generator.permutation(len(nodes)), batch_count)):
            yield self.sample_view(nodes[indices], generator), indices

    def sample_view(self, nodes: np.ndarray, generator: np.random.Generator) -> View:
        """A view whose outputs are the rows of `nodes`, which must be sorted."""
        blocks: list[Block] = []
        for fanout in self.fanouts:
            block, nodes = self._sample_block(nodes, fanout, generator)
            blocks.insert(0, block)
        features = [to_torch(matrix[nodes], self.device) for matrix in self.inputs.features]
        stem_hops, select_all = self.inputs.stem_hops, RowSelector(None)
        return View(features, blocks[:stem_hops], select_all, blocks[stem_hops:], select_all)

    def _sample_block(
        self, targets: np.ndarray, fanout: int, generator: np.random.Generator
    ) -> tuple[Block, np.ndarray]:
        """An unbiased estimate of the exact block, and its sources. Self loops are always kept."""
        adjacency = self.inputs.adjacencies[0]
        row_starts = adjacency.indptr[targets]
        degrees = adjacency.indptr[targets + 1] - row_starts
        sample_counts = np.minimum(degrees, fanout)
        offsets = np.r_[0, (sample_counts + 1).cumsum()]  # each row ends with its self loop
        rows = np.repeat(np.arange(len(targets)), sample_counts)
        ranks = np.arange(len(rows)) + rows - offsets[rows]
        # Systematic sampling: without replacement, and with equal probability for each edge.
        shifts = generator.integers(np.maximum(degrees, 1))
        entries = row_starts[rows] + (shifts[rows] + ranks * degrees[rows]) // sample_counts[rows]
        neighbors = adjacency.indices[entries]
        weights = adjacency.data[entries] * (neighbors != targets[rows])
        weights = weights * degrees[rows] / sample_counts[rows]

        row_ends = sample_counts.cumsum()
        sources, columns = np.unique(np.insert(neighbors, row_ends, targets), return_inverse=True)
        values = np.insert(weights.astype(np.float32), row_ends, self.self_loop_weights[targets])
        matrix = sparse.csr_array((values, columns, offsets), (len(targets), len(sources)))
        selector = RowSelector.from_nodes(targets, sources, self.device)
        return Block([SparseMatrix.from_scipy(matrix, self.device)], selector), sources
