"""Known labels as features: each class's share among a node's near and far neighbours.

A label would return to its own node after two hops. The labelled nodes are therefore divided into
buckets, and a node's features come from a propagation that omits its whole bucket. They are then
independent of its own label, bit for bit, and of the labels of its group.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import softmax

from nodewise.data.features import EngineeredFeatures
from nodewise.data.graph import Graph
from nodewise.data.labels import NO_GROUP, Labels
from nodewise.data.matrices import Matrix
from nodewise.features.adjacency import normalize_adjacency
from nodewise.features.class_evidence import compute_log_evidence
from nodewise.features.compression import fit_feature_weights, normalize_rows
from nodewise.features.edge_kinds import UNDIRECTED, build_edge_matrix

MIN_BUCKET_COUNT, MAX_BUCKET_COUNT = 3, 10
TARGET_WORK = 300e6  # multiplications, over all buckets
MAX_DIFFUSION_WORK = 2e9  # above it, labels travel two hops only
DIFFUSION_HOP_COUNT, DIFFUSION_DECAY = 6, 0.9
SMOOTHING = 0.5  # the weight of a uniform prior, in labelled neighbours
FAR_SMOOTHING = 0.05  # the same, as a share of the typical total over two or more hops
# Often a further kind of edge only repeats the first. A smaller scale is a stronger penalty.
SECONDARY_KIND_SCALE = 0.3
SHARE_SCALE = 4  # gives shares about the spread of a standardised feature
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def assign_buckets(labels: Labels, bucket_count: int) -> np.ndarray:
    """A pseudo-random bucket for each node, which a group shares. It ignores the label values."""
    keys = labels.node_indices.astype(np.int64)
    if labels.groups is not None:
        keys = np.where(labels.groups == NO_GROUP, keys, -1 - labels.groups.astype(np.int64))
    hashes = keys.view(np.uint64) * _HASH_FACTOR
    hashes = (hashes ^ (hashes >> np.uint64(32))) * _HASH_FACTOR
    return (hashes >> np.uint64(32)).astype(int) % bucket_count


class LabelPropagator:
    """The matrices of one graph, which all sets of known labels share.

    The training graph's sizes select the features, so that every graph gets the same ones.
    """

    def __init__(self, graph: Graph, engineered: EngineeredFeatures, class_count: int) -> None:
        self.graph, self.class_count = graph, class_count
        self._latest: tuple[np.ndarray, np.ndarray] | None = None
        self.matrices = {kind: build_edge_matrix(graph, kind) for kind in engineered.edge_kinds}
        simple_graph = self.matrices[UNDIRECTED]
        self.symmetric = normalize_adjacency(simple_graph, "symmetric")
        hop_work, column_work = (size * class_count for size in engineered.product_sizes)
        is_deep = hop_work * DIFFUSION_HOP_COUNT * MIN_BUCKET_COUNT <= MAX_DIFFUSION_WORK
        self.hop_count = DIFFUSION_HOP_COUNT if is_deep else 2
        work = hop_work * (self.hop_count + len(self.matrices))
        self.evidence_rows: list[sparse.csr_array] = []
        if is_deep:
            self.evidence_rows = [normalize_rows(simple_graph, fit_feature_weights(simple_graph))]
            work += 3 * hop_work
        if is_deep and 0 < 2 * column_work * MIN_BUCKET_COUNT <= MAX_DIFFUSION_WORK:
            self.evidence_rows.append(engineered.sparse_columns)
            work += hop_work + 2 * column_work
        self.bucket_count = int(np.clip(TARGET_WORK // work, MIN_BUCKET_COUNT, MAX_BUCKET_COUNT))

    @property
    def share_block_count(self) -> int:
        """How many blocks of class shares end a row of features. See `split_label_features`."""
        return len(self.matrices) + 1 + (self.hop_count > 2) + 2 * len(self.evidence_rows)

    def get_features(self, known_labels: Labels) -> np.ndarray:
        """A row for every node. The latest result is cached, and must not be modified."""
        buckets = assign_buckets(known_labels, self.bucket_count)
        key = np.stack([known_labels.node_indices, known_labels.values, buckets])
        if self._latest is None or not np.array_equal(self._latest[0], key):
            self._latest = None  # frees the previous rows before the next are allocated
            self._latest = key, self._compute_features(known_labels, buckets)
        return self._latest[1]

    def _compute_features(self, known_labels: Labels, buckets: np.ndarray) -> np.ndarray:
        rows = np.hstack(list(self._iterate_blocks(known_labels, None)), dtype=np.float32)
        for bucket in np.unique(buckets):
            nodes = known_labels.node_indices[buckets == bucket]
            blocks = self._iterate_blocks(known_labels.select(buckets != bucket), nodes)
            rows[nodes] = np.hstack(list(blocks))
        return rows

    def _iterate_blocks(self, labels: Labels, nodes: np.ndarray | None) -> Iterator[np.ndarray]:
        """The log of each total as a multiple of the labelled share of nodes; then the shares."""
        one_hot = np.zeros((len(self.graph), self.class_count), np.float32)
        one_hot[labels.node_indices, labels.values] = 1
        density = max(len(labels), 1) / len(self.graph)
        log_totals, share_blocks = [], []
        for totals, smoothing, scale in self._iterate_totals(one_hot, nodes, density):
            mass = totals.sum(1, keepdims=True)
            shares = (totals + smoothing / self.class_count) / (mass + smoothing)
            share_blocks.append(scale * self._center_shares(shares))
            log_totals.append(scale * np.log1p(mass / density))
        yield from reversed(log_totals)
        yield from share_blocks
        for rows in self.evidence_rows:
            own = compute_log_evidence(rows, one_hot)
            for scores in (_select_rows(own, nodes), _select_rows(self.symmetric, nodes) @ own):
                yield self._center_shares(softmax(scores, axis=1))

    def _iterate_totals(
        self, one_hot: np.ndarray, nodes: np.ndarray | None, density: float
    ) -> Iterator[tuple[np.ndarray, float, float]]:
        """Each class's weight around `nodes`, with the smoothing and the scale of its shares."""
        for kind, matrix in self.matrices.items():
            scale = 1 if kind == UNDIRECTED else SECONDARY_KIND_SCALE
            yield _select_rows(matrix, nodes) @ one_hot, SMOOTHING, scale
        hop, far_smoothing = self.symmetric @ one_hot, FAR_SMOOTHING * density
        if self.hop_count == 2:
            yield _select_rows(self.symmetric, nodes) @ hop, far_smoothing, 1
            return
        diffusion = hop.copy()
        for hop_number in range(2, self.hop_count + 1):
            hop = self.symmetric @ hop
            diffusion += np.float32(DIFFUSION_DECAY ** (hop_number - 1)) * hop
            if hop_number == 2:
                yield _select_rows(hop, nodes), far_smoothing, 1
        yield _select_rows(diffusion, nodes), far_smoothing, 1

    def _center_shares(self, shares: np.ndarray) -> np.ndarray:
        first_class = int(self.class_count == 2)  # one of two shares is redundant
        return (shares[:, first_class:] - 1 / self.class_count) * SHARE_SCALE


def split_label_features(
    rows: np.ndarray, block_count: int, class_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's log count of labelled neighbours, and its shares as blocks by classes.

    `rows` end with the features of a propagator whose `share_block_count` is `block_count`.
    """
    width = 1 if class_count == 2 else class_count
    start = -block_count * width
    centered = rows[:, start:].reshape(len(rows), block_count, width)
    if class_count == 2:
        centered = np.concatenate([-centered, centered], axis=2)
    return rows[:, start - 1], centered / SHARE_SCALE + 1 / class_count


def _select_rows(matrix: Matrix, nodes: np.ndarray | None) -> Matrix:
    return matrix if nodes is None else matrix[nodes]
