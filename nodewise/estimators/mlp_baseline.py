"""The perceptron of `baselines.mlp`: one hidden layer, without dropout or weight decay.

It is the `mlp` network with scikit-learn's defaults. On wide, sparse features it takes a twentieth
of scikit-learn's time, and it stops early on the source's metric.
"""

import math
from collections.abc import Sequence

import numpy as np

from nodewise.data.features import Features, Sizes
from nodewise.data.graph import Graph
from nodewise.data.labels import Fold
from nodewise.data.task import Task
from nodewise.estimators.base import Estimator, ExecutionPlan, Predictor
from nodewise.estimators.mlp import MLPEstimator

MAX_NODE_COUNT = 100_000  # more labelled nodes slow each step without improving the score


class MLPBaselineEstimator(MLPEstimator):
    def count_threads(self, node_count: int) -> int:
        return 1

    def plan_execution(self, sizes: Sizes) -> ExecutionPlan:
        return Estimator.plan_execution(self, sizes)

    def fit_runs(
        self,
        graph: Graph,
        features: Features,
        task: Task,
        folds: Sequence[Fold],
        seeds: Sequence[int],
    ) -> list[Predictor]:
        predictors = []
        for fold, seed in zip(folds, seeds, strict=True):
            # One full-batch step replaces scikit-learn's steps of 0.001 for each 200 nodes.
            learning_rate = 0.001 * min(math.ceil(len(fold.train) / 200), 10)
            estimator = type(self)(self.params.with_values({"train.lr": learning_rate}))
            generator = np.random.default_rng(seed)
            train = fold.train.sample(MAX_NODE_COUNT, generator)
            val = fold.val.sample(MAX_NODE_COUNT, generator)
            arguments = graph, features, task, [Fold(train, val)], [seed]
            predictors += MLPEstimator.fit_runs(estimator, *arguments)
        return predictors
