"""Boosted trees on the engineered features and known labels."""

import numpy as np

from nodewise.data.history import Curve
from nodewise.data.task import Task
from nodewise.estimators.base import State
from nodewise.estimators.boosting import BOOSTING_KEYS, compute_logits, fit_booster, load_booster
from nodewise.estimators.engineered import GRAPH_TAGS
from nodewise.estimators.feature_table import TableEstimator, TrainingTable

FEATURES_PER_TREE = 30
# A number rests on a few strong features, which most trees must see, and a round has only one tree.
OPTIONS_BY_TASK = {"regression": {"learning_rate": 0.04, "feature_fraction": 0.5}}


class GraphBoostingEstimator(TableEstimator):
    tags = GRAPH_TAGS
    param_keys = BOOSTING_KEYS
    scales_epochs = True

    def fit_weights(self, table: TrainingTable, task: Task, seed: int) -> tuple[State, Curve]:
        row_count, width = table.train_rows.shape
        options = {
            # A round has a tree for each class, so two classes can afford smaller steps.
            "learning_rate": 0.08 if task.output_width <= 2 else 0.15,
            "num_leaves": int(np.clip(row_count // 800, 8, 63)),
            # Neighbourhood features are many, smooth and correlated, which suits random thresholds.
            "extra_trees": self.tags.uses_edges,
            "max_bin": 63 if self.tags.uses_edges else 255,
            "feature_fraction": float(np.clip(FEATURES_PER_TREE / width, 0.2, 0.8)),
            "min_data_in_leaf": int(np.clip(row_count // 100, 2, 10)),
            "min_data_in_bin": 1,
            "lambda_l2": 3.0,
            "num_threads": 1,
        }
        options |= OPTIONS_BY_TASK.get(task.name, {}) if self.tags.uses_edges else {}
        return fit_booster(
            table.train_rows, table.val_rows, table.fold, task, options, self.params.train, seed
        )

    def compute_outputs(self, weights: State, rows: np.ndarray, task: Task) -> np.ndarray:
        return task.activate_logits(compute_logits(load_booster(weights), rows, task))
