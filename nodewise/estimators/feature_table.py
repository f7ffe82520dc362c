"""The base class of estimators that fit a dense table, with a row of engineered features a node."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from nodewise.data.features import Features
from nodewise.data.graph import Graph
from nodewise.data.history import Curve
from nodewise.data.labels import Fold, Labels
from nodewise.data.task import Task
from nodewise.estimators.base import Predictor, State
from nodewise.estimators.engineered import EngineeredEstimator

MAX_TRAINING_ROW_COUNT = 100_000
PREDICTED_ROWS_PER_BATCH = 100_000


class TrainingTable(NamedTuple):
    train_rows: np.ndarray
    val_rows: np.ndarray
    fold: Fold  # the labels of those rows
    share_block_count: int  # at the end of a row; see `known_labels.split_label_features`


class TableEstimator(EngineeredEstimator):
    @abstractmethod
    def fit_weights(self, table: TrainingTable, task: Task, seed: int) -> tuple[State, Curve]:
        """The fitted arrays, and the curve of the training, if it has epochs."""

    @abstractmethod
    def compute_outputs(self, weights: State, rows: np.ndarray, task: Task) -> np.ndarray:
        """The outputs of `task` for feature `rows`, from the result of `fit_weights`."""

    def fit_runs(
        self,
        graph: Graph,
        features: Features,
        task: Task,
        folds: Sequence[Fold],
        seeds: Sequence[int],
    ) -> list[Predictor]:
        predictors: list[Predictor] = []
        block_count = 0
        if self.tags.uses_labels:
            block_count = self.get_propagator(graph, features, task).share_block_count
        for fold, seed in zip(folds, seeds, strict=True):
            generator = np.random.default_rng(seed)
            train = fold.train.sample(MAX_TRAINING_ROW_COUNT, generator)
            val = fold.val.sample(MAX_TRAINING_ROW_COUNT // 4, generator)
            nodes = np.r_[train.node_indices, val.node_indices]
            rows = self.build_rows(graph, features, task, fold.train, nodes)
            table = TrainingTable(
                rows[: len(train)], rows[len(train) :], Fold(train, val), block_count
            )
            with threadpool_limits(1):  # threads change the last bits
                weights, curve = self.fit_weights(table, task, seed)
            predictors.append(TablePredictor(self, task, weights))
            predictors[-1].curve = curve
        return predictors

    def restore_predictor(self, task: Task, state: State) -> Predictor:
        return TablePredictor(self, task, state)


class TablePredictor(Predictor):
    estimator: TableEstimator

    def __init__(self, estimator: TableEstimator, task: Task, weights: State) -> None:
        super().__init__(estimator, task)
        self.weights = weights

    def predict_all(self, graph: Graph, features: Features, known_labels: Labels) -> np.ndarray:
        return self.predict(graph, features, known_labels)

    def predict(
        self,
        graph: Graph,
        features: Features,
        known_labels: Labels,
        node_indices: np.ndarray | None = None,
    ) -> np.ndarray:
        nodes = np.arange(len(graph)) if node_indices is None else node_indices
        outputs = np.empty((len(nodes), self.task.output_width), np.float32)
        for start in range(0, len(nodes), PREDICTED_ROWS_PER_BATCH):
            batch = slice(start, start + PREDICTED_ROWS_PER_BATCH)
            rows = self.estimator.build_rows(graph, features, self.task, known_labels, nodes[batch])
            with threadpool_limits(1):
                outputs[batch] = self.estimator.compute_outputs(self.weights, rows, self.task)
        return outputs

    def get_state(self) -> State:
        return self.weights
