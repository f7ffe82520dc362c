"""Nodes, their attributes and their edges. A graph never contains a label."""

from dataclasses import dataclass, field
from typing import Any

from scipy import sparse

from nodewise.data.matrices import Matrix, make_empty_matrix


@dataclass(frozen=True)
class Graph:
    """Node i has `ids[i]`, and row i of every table and matrix.

    A stage that does not read a part leaves it empty. `preprocess` encodes `columns` and `vectors`
    as one `FeatureMatrix`, so a prepared graph has neither.
    """

    ids: list[str]
    adjacency: sparse.csr_array = field(default_factory=make_empty_matrix)  # at [target, source]
    columns: Any = None  # the typed columns of a user's table, as a pyarrow Table
    vectors: Matrix = field(default_factory=make_empty_matrix)  # numeric features, used unchanged
    # The edge details: what `adjacency` may have lost. Both are at [target, source] and have the
    # source's directions, after `preprocess.reverse`. An undirected edge is in both directions.
    # The weights, if an edge lacks its reverse. Otherwise empty. It may be the object `adjacency`.
    directed_adjacency: sparse.csr_array = field(default_factory=make_empty_matrix)
    # How often each edge is listed, if any is listed more than once. Otherwise empty.
    repeat_counts: sparse.csr_array = field(default_factory=make_empty_matrix)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def is_directed(self) -> bool:
        return self.directed_adjacency.nnz > 0

    @property
    def has_repeats(self) -> bool:
        return self.repeat_counts.nnz > 0
