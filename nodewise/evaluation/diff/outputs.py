"""A revision's predictions, in a form that does not depend on its folds."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from nodewise.data.dataset import PRIMARY_SPLIT, TRAIN, UNUSED, VAL, Dataset
from nodewise.data.ensemble_result import EnsembleResult
from nodewise.data.graph import Graph
from nodewise.data.predictions import Predictions, Run
from nodewise.data.task import Calibration
from nodewise.evaluation.calibration import fit_calibration

ENSEMBLE, MODEL = "ensemble", "model"  # their sections in metrics/summary.json


class RevisionOutputs(NamedTuple):
    dataset: Dataset  # with one split for each test set, in which every other used node is TRAIN
    methods: dict[str, Predictions]  # by ENSEMBLE and MODEL. A run's `split` is its test set
    final_outputs: np.ndarray  # the uncalibrated rows of predictions.csv
    calibration: Calibration
    split_count: int  # that the model's runs cover, counting each fold

    @classmethod
    def from_stages(
        cls, dataset: Dataset, model: Predictions, ensemble: EnsembleResult | None
    ) -> Self:
        """Without `ensemble`, the mean of the model's runs has its role, as in predictions.csv."""
        test_set_count = dataset.test_set_count
        splits = dataset.splits[:test_set_count]
        unfolded = replace(dataset, splits=np.where(splits == VAL, TRAIN, splits), fold_count=1)
        split_count = len({run.split for run in model.runs})
        runs = [run._replace(split=run.split % test_set_count) for run in model.runs]
        model = replace(model, runs=runs)
        if ensemble:
            methods = {ENSEMBLE: ensemble.predictions, MODEL: model}
            calibration = fit_calibration(ensemble.pool_folds(dataset), ensemble.predictions)
            return cls(unfolded, methods, ensemble.final_outputs, calibration, split_count)
        test_sets = list_test_sets(model)
        means = [model.average_runs(test_set) for test_set in test_sets]
        mean = replace(model, runs=[Run(0, test_set) for test_set in test_sets], outputs=means)
        methods, calibration = {ENSEMBLE: mean, MODEL: model}, fit_calibration(dataset, mean)
        return cls(unfolded, methods, means[PRIMARY_SPLIT], calibration, split_count)

    def count_used_nodes(self) -> int:
        """Summed over the test sets."""
        return int(np.count_nonzero(self.dataset.splits != UNUSED))

    def select_nodes(self, rows: np.ndarray) -> Self:
        dataset = self.dataset
        subset = Dataset(
            Graph([dataset.graph.ids[row] for row in rows]),
            dataset.task,
            dataset.labels[rows],
            dataset.splits[:, rows],
            groups=dataset.groups[rows] if len(dataset.groups) else dataset.groups,
        )
        methods = {
            key: replace(method, outputs=[array[rows] for array in method.outputs])
            for key, method in self.methods.items()
        }
        return self._replace(
            dataset=subset, methods=methods, final_outputs=self.final_outputs[rows]
        )


def list_test_sets(method: Predictions) -> list[int]:
    """For a method of `RevisionOutputs`."""
    return sorted({run.split for run in method.runs})
