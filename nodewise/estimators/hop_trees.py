"""Boosted trees on X, the degree, and their means over each hop's neighbours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from nodewise.config.search import SearchSpace
from nodewise.data.features import Features, Sizes
from nodewise.data.graph import Graph
from nodewise.data.labels import Fold, Labels
from nodewise.data.matrices import Matrix, concatenate_columns, remove_self_loops
from nodewise.data.task import Task
from nodewise.estimators.base import ExecutionPlan, Predictor, State
from nodewise.estimators.boosting import compute_logits, fit_booster, load_booster
from nodewise.estimators.scaled_input import ScaledInputEstimator, ScaledInputPredictor
from nodewise.features.adjacency import normalize_adjacency
from nodewise.nn.memory_estimation import estimate_host_bytes
from nodewise.runtime.workers import count_threads

TOTAL_BIN_COUNT = 2**16  # over all columns, since every leaf scans them all
BYTES_PER_ENTRY = 20


class HopTreesEstimator(ScaledInputEstimator[Any]):
    param_keys = tuple(f"train.{key}" for key in ("max_epochs", "patience", "monitor", "trace"))
    scales_epochs = True
    search_space = SearchSpace(
        {
            "model.features": ("raw", "row_sum"),  # trees are invariant to a column's scale
            "model.hop_trees.hops": (1, 2, 3),
            "model.hop_trees.rate": (0.02, 0.05, 0.1),
            "model.hop_trees.leaves": (4, 15, 31, 63),
            "model.hop_trees.column_share": (0.1, 0.25, 0.5),
            "model.hop_trees.least_in_leaf": (5, 20, 50),
        }
    )

    def plan_execution(self, sizes: Sizes) -> ExecutionPlan:
        """Sparse features fill in at each hop, by a factor of the mean degree."""
        growth = (sizes.edge_count / sizes.node_count) ** np.arange(
            1.0, self.params.model.hop_trees.hops + 1
        )
        entry_count = (
            sizes.node_count
            * np.minimum(sizes.feature_count, sizes.mean_row_entries * growth).sum()
        )
        memory = estimate_host_bytes(sizes, self.params, BYTES_PER_ENTRY * entry_count)
        return ExecutionPlan(memory, count_threads(sizes.node_count))

    def build_input(
        self, graph: Graph, features: Features, matrix: Matrix, sizes: Sizes | None
    ) -> Any:
        adjacency = remove_self_loops(graph.adjacency)
        mean_operator = normalize_adjacency(adjacency, "row")
        hops = [
            concatenate_columns([matrix, np.diff(adjacency.indptr).astype(np.float32)[:, None]])
        ]
        for _ in range(self.params.model.hop_trees.hops):
            hops.append(mean_operator @ hops[-1])
        rows = concatenate_columns(hops)
        return rows if isinstance(rows, np.ndarray) else sparse.csr_matrix(rows)

    def fit_runs(
        self,
        graph: Graph,
        features: Features,
        task: Task,
        folds: Sequence[Fold],
        seeds: Sequence[int],
    ) -> list[Predictor]:
        scaling, rows = self.get_fit_input(graph, features, task)
        predictors: list[Predictor] = []
        for fold, seed in zip(folds, seeds, strict=True):
            weights, curve = fit_booster(
                rows[fold.train.node_indices],
                rows[fold.val.node_indices],
                fold,
                task,
                self._make_options(rows),
                self.params.train,
                seed,
                traced_rows=rows,
            )
            predictors.append(HopTreesPredictor(self, task, scaling, weights))
            predictors[-1].curve = curve
        return predictors

    def restore_predictor(self, task: Task, state: State) -> Predictor:
        return HopTreesPredictor(self, task, *self.split_state(state))

    def _make_options(self, rows: Any) -> dict[str, Any]:
        settings = self.params.model.hop_trees
        return {
            "learning_rate": settings.rate,
            "num_leaves": settings.leaves,
            "feature_fraction": settings.column_share,
            "min_data_in_leaf": settings.least_in_leaf,
            "max_bin": int(np.clip(TOTAL_BIN_COUNT // rows.shape[1], 15, 255)),
            "bagging_fraction": 0.8,
            "bagging_freq": 1,
            "num_threads": count_threads(rows.shape[0]),
        }


class HopTreesPredictor(ScaledInputPredictor[Any]):
    def predict_all(self, graph: Graph, features: Features, known_labels: Labels) -> np.ndarray:
        return self.predict_and_embed(graph, features, known_labels)[0]

    def predict_and_embed(
        self, graph: Graph, features: Features, known_labels: Labels
    ) -> tuple[np.ndarray, np.ndarray]:
        """The embedding is the logits."""
        rows = self.get_input(graph, features)
        logits = compute_logits(load_booster(self.weights), rows, self.task)
        return self.task.activate_logits(logits), logits
