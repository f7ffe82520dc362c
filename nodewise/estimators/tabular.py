"""The base class for estimators that fit each run on the rows of the feature matrix alone."""

import warnings
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from nodewise.data.features import Features, Sizes
from nodewise.data.graph import Graph
from nodewise.data.labels import Fold, Labels
from nodewise.data.matrices import Matrix
from nodewise.data.task import Task
from nodewise.estimators.base import Predictor, State, Tags
from nodewise.estimators.scaled_input import ScaledInputEstimator, ScaledInputPredictor


class TabularEstimator(ScaledInputEstimator[Matrix]):
    tags = Tags(uses_edges=False)

    @abstractmethod
    def fit_weights(self, rows: Matrix, values: np.ndarray, task: Task, seed: int) -> State:
        """Fit on the training nodes' feature `rows` and label `values`."""

    @abstractmethod
    def compute_outputs(self, weights: State, rows: Matrix, task: Task) -> np.ndarray:
        """The outputs of `task` for feature `rows`, from the result of `fit_weights`."""

    def build_input(
        self, graph: Graph, features: Features, matrix: Matrix, sizes: Sizes | None
    ) -> Matrix:
        return matrix

    def fit_runs(
        self,
        graph: Graph,
        features: Features,
        task: Task,
        folds: Sequence[Fold],
        seeds: Sequence[int],
    ) -> list[Predictor]:
        scaling, matrix = self.get_fit_input(graph, features, task)
        predictors: list[Predictor] = []
        for fold, seed in zip(folds, seeds, strict=True):
            rows = matrix[fold.train.node_indices]
            with threadpool_limits(1), warnings.catch_warnings():  # threads change the last bits
                warnings.filterwarnings("ignore", "The number of unique classes")
                weights = self.fit_weights(rows, fold.train.values, task, seed)
            predictors.append(TabularPredictor(self, task, scaling, weights))
        return predictors

    def restore_predictor(self, task: Task, state: State) -> Predictor:
        return TabularPredictor(self, task, *self.split_state(state))


class TabularPredictor(ScaledInputPredictor[Matrix]):
    estimator: TabularEstimator

    def predict_all(self, graph: Graph, features: Features, known_labels: Labels) -> np.ndarray:
        rows = self.get_input(graph, features)
        with threadpool_limits(1):
            return self.estimator.compute_outputs(self.weights, rows, self.task)
