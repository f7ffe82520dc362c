"""Known numeric labels as features: the neighbours' values, and their propagated residuals.

A residual is what a ridge regression on the engineered features leaves of a label. Residuals are
correlated along edges wherever the columns omit a local cause: Jia and Benson (2020),
arXiv:2002.08274. The regressions, like the propagation, omit a labelled node's whole bucket.
"""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from nodewise.data.features import EngineeredFeatures
from nodewise.data.graph import Graph
from nodewise.data.labels import Labels
from nodewise.features.known_labels import DIFFUSION_DECAY, SMOOTHING, LabelPropagator

REGRESSION_COUNT = 2  # on a node's own columns, and on those and its neighbourhood
MAX_REGRESSION_WORK = 2e9  # rows by squared features
MAX_FOURIER_WIDTH, MAX_FOURIER_WORK = 200, 400e6  # the latter is times a product with the graph
# The lengths of a row's parts. The penalty on each weight is 1.
FOURIER_NORM, NEIGHBORHOOD_NORM = 1.5, 0.5


class ValuePropagator(LabelPropagator):
    """Its labels have a deviation of about 1. It spreads a weight, the label and the residuals."""

    def __init__(self, graph: Graph, engineered: EngineeredFeatures, output_width: int) -> None:
        super().__init__(graph, engineered, 1 + output_width + REGRESSION_COUNT)
        width = int(min(MAX_FOURIER_WIDTH, MAX_FOURIER_WORK // engineered.product_sizes[0]))
        fourier_features = compute_fourier_features(engineered.columns, width)
        self.blocks = [engineered.columns, fourier_features, engineered.neighborhood]

    @property
    def share_block_count(self) -> int:
        return 0

    def _iterate_blocks(self, labels: Labels, nodes: np.ndarray | None) -> Iterator[np.ndarray]:
        rows, known_nodes = slice(None) if nodes is None else nodes, labels.node_indices
        with threadpool_limits(1):  # threads change the last bits
            fitted = self.predict_by_ridge(labels)
        values, density = labels.values[:, None], max(len(labels), 1) / len(self.graph)
        signals = np.zeros((len(self.graph), 2 + REGRESSION_COUNT), np.float32)
        signals[known_nodes] = np.c_[np.ones_like(values), values, values - fitted[known_nodes]]

        for totals, smoothing, scale in self._iterate_totals(signals, nodes, density):
            weights = totals[:, :1]
            yield scale * np.c_[totals[:, 1:] / (weights + smoothing), np.log1p(weights / density)]
        for matrix in self.evidence_rows:  # the nodes with similar neighbours, or similar text
            totals = matrix[rows] @ (matrix.T @ signals)
            yield totals[:, 1:] / (totals[:, :1] + SMOOTHING)
        # Towards the mean of a Gaussian Markov random field, given the labelled nodes.
        field = np.zeros_like(signals[:, 1:])
        for _ in range(self.hop_count):
            field[known_nodes] = signals[known_nodes, 1:]
            field = DIFFUSION_DECAY * (self.symmetric @ field)
        yield np.c_[field[rows], fitted[rows] + field[rows, 1:]]

    def predict_by_ridge(self, labels: Labels) -> np.ndarray:
        """Every node's prediction without and with its neighbourhood's features."""
        widths = [block.shape[1] for block in self.blocks]
        scales = np.repeat([1, 1, NEIGHBORHOOD_NORM / widths[-1] ** 0.5], widths)
        step = 1 + int(len(labels) * sum(widths) ** 2 / MAX_REGRESSION_WORK)
        nodes, values = labels.node_indices[::step], labels.values[::step]
        design = np.c_[
            np.ones(len(nodes)), np.hstack([each[nodes] for each in self.blocks]) * scales
        ]
        gram, moments = design.T @ design + np.eye(design.shape[1]), design.T @ values
        weights = np.zeros((len(gram), REGRESSION_COUNT))
        for index, end in enumerate((len(gram) - widths[-1], len(gram))):
            weights[:end, index] = np.linalg.solve(gram[:end, :end], moments[:end])
        parts = np.split((weights[1:] * scales[:, None]).astype(np.float32), np.cumsum(widths)[:-1])
        return sum(map(np.matmul, self.blocks, parts), weights[0].astype(np.float32))


def compute_fourier_features(columns: np.ndarray, width: int) -> np.ndarray:
    """Random features of a Gaussian kernel on standardised `columns`. Rahimi and Recht (2007)."""
    if not columns.shape[1] or not width:
        return columns[:, :0]
    generator = np.random.RandomState(0)  # saved models need its numbers, which NumPy never changes
    frequencies = generator.normal(0, columns.shape[1] ** -0.5, (columns.shape[1], width))
    with threadpool_limits(1):
        features = columns @ frequencies.astype(np.float32)
    features += generator.uniform(0, 2 * np.pi, width).astype(np.float32)
    np.cos(features, out=features)
    features *= FOURIER_NORM * (2 / width) ** 0.5
    return features
