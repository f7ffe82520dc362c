"""Numeric features of the nodes, which several estimators share."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from nodewise.data.matrices import Matrix, concatenate_columns, make_empty_matrix

EngineeringState = dict[str, Any]  # arrays and JSON values; see `nodewise.features.engineering`
VECTORS_COLUMN = ""  # the source column name of `Graph.vectors`


@dataclass(frozen=True)
class FeatureMatrix:
    """Nodes by features, and the source column of each feature."""

    values: Matrix = field(default_factory=make_empty_matrix)
    # How many consecutive features each source column gave, in order. Empty if they have no source.
    column_widths: dict[str, int] = field(default_factory=dict)

    @classmethod
    def from_blocks(cls, blocks: dict[str, Matrix]) -> Self:
        """Concatenate `blocks`, whose keys are source columns."""
        widths = {name: int(block.shape[1]) for name, block in blocks.items()}
        return cls(concatenate_columns(list(blocks.values())), widths)

    @property
    def width(self) -> int:
        return self.values.shape[1]

    def get_column_slice(self, name: str) -> slice:
        """The features that the source column `name` gave."""
        widths = list(self.column_widths.values())
        start = sum(widths[: list(self.column_widths).index(name)])
        return slice(start, start + self.column_widths[name])


@dataclass(frozen=True)
class EngineeredFeatures:
    """Dense, standardised features that read no label. See `nodewise.features.engineering`."""

    columns: np.ndarray  # the encoded columns, with wide ones compressed
    neighborhood: np.ndarray  # each node's structure and position, and its neighbours' columns
    edge_kinds: tuple[str, ...]  # those that the training graph has; see `features.edge_kinds`
    sparse_columns: sparse.csr_array  # TF-IDF rows of the compressed columns, if those are sparse
    # The multiplications in a product of a vector with the training graph, and with its
    # `sparse_columns`. The second is 0 without such columns.
    product_sizes: tuple[int, int]
    # Each node's index in the training graph, or -1. None for the training graph itself.
    training_indices: np.ndarray | None = None
    # What estimators derive from this graph and share with each other, such as label features.
    cache: dict[Any, Any] = field(default_factory=dict, compare=False, init=False)

    def align_rows(self, training_rows: np.ndarray) -> np.ndarray:
        """A row for each node, from a row for each training node. New nodes get zeros."""
        if self.training_indices is None:
            return training_rows
        is_known = (self.training_indices >= 0)[:, None]
        return np.where(is_known, training_rows[self.training_indices], 0)


@dataclass(frozen=True)
class Features:
    """A part that a stage does not read, or that the settings disable, is empty."""

    columns: FeatureMatrix = field(default_factory=FeatureMatrix)  # from the source's own columns
    structure: Matrix = field(default_factory=make_empty_matrix)  # from edges, without columns
    walks: Matrix = field(default_factory=make_empty_matrix)  # from random walks
    normalized_adjacency: sparse.csr_array = field(default_factory=make_empty_matrix)
    engineered: EngineeredFeatures | None = None


class Sizes(NamedTuple):
    """The inputs of memory and work estimates, which are known before any allocation."""

    adjacency: sparse.csr_array
    node_count: int
    edge_count: int  # with a self loop for each node
    feature_count: int
    mean_row_entries: float  # stored feature values for each node
    output_width: int
    feature_bytes: int
