"""The training labels' prior, for every node."""

from collections.abc import Sequence

import numpy as np

from nodewise.data.features import Features
from nodewise.data.graph import Graph
from nodewise.data.labels import Fold, Labels
from nodewise.data.task import Task
from nodewise.estimators.base import Estimator, Predictor, State, Tags


class MajorityEstimator(Estimator):
    tags = Tags(uses_columns=False, uses_edges=False, is_seeded=False)

    def fit_runs(
        self,
        graph: Graph,
        features: Features,
        task: Task,
        folds: Sequence[Fold],
        seeds: Sequence[int],
    ) -> list[Predictor]:
        priors = (task.compute_prior(fold.train.values) for fold in folds)
        return [ConstantPredictor(self, task, prior) for prior in priors]

    def restore_predictor(self, task: Task, state: State) -> Predictor:
        return ConstantPredictor(self, task, state["output"])


class ConstantPredictor(Predictor):
    def __init__(self, estimator: Estimator, task: Task, output: np.ndarray) -> None:
        super().__init__(estimator, task)
        self.output = output

    def predict_all(self, graph: Graph, features: Features, known_labels: Labels) -> np.ndarray:
        return np.tile(self.output, (len(graph), 1))

    def get_state(self) -> State:
        return {"output": self.output}
