"""Known labels spread over the edges: F <- a S F + (1 - a) Y. Zhou et al. (2003)."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from nodewise.config.search import SearchSpace
from nodewise.data.features import Features
from nodewise.data.graph import Graph
from nodewise.data.labels import Fold, Labels
from nodewise.data.task import Task
from nodewise.estimators.base import Estimator, Predictor, State, Tags
from nodewise.features.adjacency import normalize_adjacency

MAX_SCIPY_NODE_COUNT = 500_000


class LabelPropagationEstimator(Estimator):
    """It has no fitted state: the propagation runs in `predict`."""

    tags = Tags(uses_columns=False, uses_labels=True, is_seeded=False)
    search_space = SearchSpace({"model.label_propagation.alpha": (0.1, 0.5, 0.8, 0.9, 0.99)})

    def fit_runs(
        self,
        graph: Graph,
        features: Features,
        task: Task,
        folds: Sequence[Fold],
        seeds: Sequence[int],
    ) -> list[Predictor]:
        return [LabelPropagationPredictor(self, task) for _ in folds]

    def restore_predictor(self, task: Task, state: State) -> Predictor:
        return LabelPropagationPredictor(self, task)


class LabelPropagationPredictor(Predictor):
    def predict_all(self, graph: Graph, features: Features, known_labels: Labels) -> np.ndarray:
        if not known_labels:
            raise ValueError("label_propagation needs at least one node in known_labels.")
        settings = self.estimator.params.model.label_propagation
        multiply = _make_multiplier(
            settings.alpha * normalize_adjacency(graph.adjacency, "symmetric")
        )
        nodes, votes = known_labels.node_indices, self.task.make_votes(known_labels.values)
        scores = np.zeros((len(graph), votes.shape[1]), np.float32)
        scores[nodes] = votes
        votes *= 1 - settings.alpha
        for _ in range(settings.steps):
            scores = multiply(scores)
            scores[nodes] += votes
        return self.task.tally_votes(scores, self.task.compute_prior(known_labels.values))

    def get_state(self) -> State:
        return {}


def _make_multiplier(matrix: sparse.csr_array) -> Callable[[np.ndarray], np.ndarray]:
    """SciPy's product is slow once the rows exceed the CPU cache, but avoids importing torch."""
    if matrix.shape[0] <= MAX_SCIPY_NODE_COUNT:
        return matrix.__matmul__
    import torch

    from nodewise.nn.sparse import SparseMatrix

    operator = SparseMatrix.from_scipy(matrix, torch.device("cpu"))
    return lambda scores: (operator @ torch.from_numpy(scores)).numpy()
