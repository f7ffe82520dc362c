"""Extremely randomised trees on the engineered features and known labels. Geurts et al. (2006)."""

import warnings

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from nodewise.data.history import Curve
from nodewise.data.task import Task
from nodewise.estimators.base import State
from nodewise.estimators.engineered import GRAPH_TAGS
from nodewise.estimators.feature_table import TableEstimator, TrainingTable
from nodewise.estimators.forests import pack_forest, predict_forest

FOREST_BY_TASK = {"classification": ExtraTreesClassifier, "regression": ExtraTreesRegressor}
MIN_TREE_COUNT, MAX_TREE_COUNT = 60, 100
TOTAL_ROW_COUNT = 200_000  # over all trees, between those two counts


class GraphForestEstimator(TableEstimator):
    tags = GRAPH_TAGS

    def fit_weights(self, table: TrainingTable, task: Task, seed: int) -> tuple[State, Curve]:
        row_count, width = table.train_rows.shape
        forest = FOREST_BY_TASK[task.name](
            int(np.clip(TOTAL_ROW_COUNT // row_count, MIN_TREE_COUNT, MAX_TREE_COUNT)),
            max_features=min(round(2 * width**0.5), width),
            min_samples_leaf=max(2, round(row_count**0.5 / 25)),
            random_state=seed,
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")
            forest.fit(np.asfortranarray(table.train_rows), table.fold.train.values)
        return pack_forest(forest), Curve()

    def compute_outputs(self, weights: State, rows: np.ndarray, task: Task) -> np.ndarray:
        return predict_forest(weights, rows, task)
