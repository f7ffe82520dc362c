"""A linear model on wide, sparse inputs: logits = D V + Σ_k Â^k X W_k + A U, for k up to 2.

D has the engineered features and known labels, X has every encoded column, and A has each node's
neighbours as TF-IDF rows (Zheleva and Getoor, 2009). Â X is never formed, since it would fill in.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from nodewise.data.features import Features
from nodewise.data.graph import Graph
from nodewise.data.labels import Fold, Labels
from nodewise.data.task import Task
from nodewise.estimators.base import Predictor, State
from nodewise.estimators.engineered import GRAPH_TAGS, EngineeredEstimator
from nodewise.features.compression import fit_feature_weights, normalize_rows
from nodewise.features.edge_kinds import UNDIRECTED

HOP_COUNT, ITERATION_COUNT = 2, 30
INVERSE_STRENGTH_BY_TASK = {"classification": 3.0, "regression": 0.3}  # of the L2 penalty
# Rows of X and A have unit length. These scales set the penalty of D's two parts relative to them.
ENGINEERED_SCALE, LABEL_SCALE = 0.06, 0.3
WEIGHT_KEYS = ("dense_weight", "column_weight", "neighbor_weight")


class GraphLinearEstimator(EngineeredEstimator):
    tags = replace(GRAPH_TAGS, is_seeded=False)

    def fit_runs(
        self,
        graph: Graph,
        features: Features,
        task: Task,
        folds: Sequence[Fold],
        seeds: Sequence[int],
    ) -> list[Predictor]:
        column_scales, predictors = fit_feature_weights(features.columns.values), []
        for labels in (fold.train for fold in folds):
            design = _Design(
                self, graph, features, task, labels, labels.node_indices, column_scales
            )
            with threadpool_limits(1):  # threads change the last bits
                weights = _fit_weights(design, labels.values, task)
            state = dict(zip(WEIGHT_KEYS, design.split_weights(weights), strict=True))
            predictors.append(
                self.restore_predictor(task, state | {"column_scales": column_scales})
            )
        return predictors

    def restore_predictor(self, task: Task, state: State) -> Predictor:
        return GraphLinearPredictor(self, task, state)


class GraphLinearPredictor(Predictor):
    estimator: GraphLinearEstimator

    def __init__(self, estimator: GraphLinearEstimator, task: Task, state: State) -> None:
        super().__init__(estimator, task)
        self.state = state

    def predict_all(self, graph: Graph, features: Features, known_labels: Labels) -> np.ndarray:
        arguments = self.task, known_labels, np.arange(len(graph)), self.state["column_scales"]
        design = _Design(self.estimator, graph, features, *arguments)
        *weights, neighbor_weight = (self.state[key] for key in WEIGHT_KEYS)
        neighbor_weight = self.estimator.get_engineered(features).align_rows(neighbor_weight)
        with threadpool_limits(1):
            logits = design.multiply(np.vstack([*weights, neighbor_weight]))
        return self.task.activate_logits(logits)

    def get_state(self) -> State:
        return self.state


class _Design:
    """The rows of `nodes` in the matrix [D, X, Â X, Â² X, A], as products with it."""

    def __init__(
        self,
        estimator: EngineeredEstimator,
        graph: Graph,
        features: Features,
        task: Task,
        known_labels: Labels,
        nodes: np.ndarray,
        column_scales: np.ndarray,
    ) -> None:
        rows = estimator.build_rows(graph, features, task, known_labels, nodes)
        label_start = sum(block.shape[1] for block in estimator.list_feature_blocks(features))
        rows[:, :label_start] *= ENGINEERED_SCALE
        rows[:, label_start:] *= LABEL_SCALE
        self.nodes, self.dense = nodes, np.column_stack([rows, np.ones(len(rows), np.float32)])
        self.columns = sparse.csr_array((len(graph), 0), dtype=np.float32)
        if features.columns.width:
            self.columns = normalize_rows(features.columns.values, column_scales)
        propagator = estimator.get_propagator(graph, features, task)
        self.adjacency, simple_graph = propagator.symmetric, propagator.matrices[UNDIRECTED]
        self.neighbors = normalize_rows(simple_graph[nodes], fit_feature_weights(simple_graph))
        self.widths = self.dense.shape[1], self.columns.shape[1] * (HOP_COUNT + 1), len(graph)

    def split_weights(self, weights: np.ndarray) -> list[np.ndarray]:
        return np.split(weights, np.cumsum(self.widths)[:-1])

    def multiply(self, weights: np.ndarray) -> np.ndarray:
        dense_weight, column_weight, neighbor_weight = self.split_weights(weights)
        logits = self.dense @ dense_weight + self.neighbors @ neighbor_weight
        if not len(column_weight):
            return logits
        products = self.columns @ column_weight.reshape(self.columns.shape[1], -1)
        *nearer_terms, total = np.split(products, HOP_COUNT + 1, axis=1)
        for term in reversed(nearer_terms):  # Horner's rule
            total = self.adjacency @ total + term
        return logits + total[self.nodes]

    def multiply_transposed(self, values: np.ndarray) -> np.ndarray:
        blocks = [self.dense.T @ values, self.neighbors.T @ values]
        if self.widths[1]:
            hops = [np.zeros((self.adjacency.shape[0], values.shape[1]), np.float32)]
            hops[0][self.nodes] = values
            for _ in range(HOP_COUNT):
                hops.append(self.adjacency @ hops[-1])
            blocks.insert(1, (self.columns.T @ np.hstack(hops)).reshape(-1, values.shape[1]))
        return np.vstack(blocks)


def _fit_weights(design: _Design, labels: np.ndarray, task: Task) -> np.ndarray:
    """The weights with the lowest penalised loss, by L-BFGS."""
    from scipy.optimize import minimize

    inverse_strength = INVERSE_STRENGTH_BY_TASK[task.name]

    def compute_loss_and_gradient(flat_weights: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat_weights.astype(np.float32).reshape(-1, task.output_width)
        loss, residuals = task.differentiate_loss(labels, design.multiply(weights))
        penalty = flat_weights @ flat_weights / (2 * inverse_strength)
        gradient = design.multiply_transposed(residuals) + weights / inverse_strength
        return penalty + loss, gradient.ravel()

    result = minimize(
        compute_loss_and_gradient,
        np.zeros(sum(design.widths) * task.output_width),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": ITERATION_COUNT, "maxcor": 5},
    )
    return result.x.astype(np.float32).reshape(-1, task.output_width)
