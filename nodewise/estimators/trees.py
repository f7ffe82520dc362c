"""A random forest on the features alone. It needs no tuning or scaling, and takes sparse input."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from nodewise.config.search import SearchSpace
from nodewise.data.matrices import Matrix
from nodewise.data.task import Task
from nodewise.estimators.base import State
from nodewise.estimators.forests import pack_forest, predict_forest
from nodewise.estimators.tabular import TabularEstimator

FOREST_BY_TASK = {"classification": RandomForestClassifier, "regression": RandomForestRegressor}
MAX_SAMPLES_PER_TREE = 10_000
MAX_VALUES_PER_SPLIT = 120_000  # a split reads the square root of the features for each sample


class TreesEstimator(TabularEstimator):
    search_space = SearchSpace(
        {"model.trees.least_in_leaf": (1, 2, 5, 20), "model.features": ("raw", "row_sum")}
    )

    def fit_weights(self, rows: Matrix, values: np.ndarray, task: Task, seed: int) -> State:
        settings = self.params.model.trees
        sample_count = min(MAX_SAMPLES_PER_TREE, round(MAX_VALUES_PER_SPLIT / rows.shape[1] ** 0.5))
        forest = FOREST_BY_TASK[task.name](
            settings.count,
            max_features="sqrt",
            min_samples_leaf=settings.least_in_leaf,
            max_samples=min(len(values), sample_count),
            random_state=seed,
        ).fit(rows, values)
        return pack_forest(forest)

    def compute_outputs(self, weights: State, rows: Matrix, task: Task) -> np.ndarray:
        return predict_forest(weights, rows, task)
