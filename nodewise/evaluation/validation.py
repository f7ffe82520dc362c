"""Out-of-fold scores on the validation nodes of the primary test set, from which advice comes.

The validation nodes of other test sets are not read, since they include primary test nodes.
"""

from typing import NamedTuple, Self

import numpy as np

from nodewise.data.dataset import PRIMARY_SPLIT, VAL, Dataset
from nodewise.data.ensemble_result import EnsembleResult
from nodewise.data.labels import Labels
from nodewise.data.predictions import Predictions
from nodewise.evaluation.intervals import ScoreStatistics


class OutOfFold(NamedTuple):
    """A method's outputs for validation nodes, each from runs that were not fitted on it."""

    name: str
    dataset: Dataset
    labels: Labels
    outputs: np.ndarray  # a row for each of `labels`

    @classmethod
    def from_ensemble(cls, dataset: Dataset, ensemble: EnsembleResult) -> Self:
        labels = ensemble.pool_folds(dataset).get_labels(VAL, PRIMARY_SPLIT)
        outputs = ensemble.predictions.outputs[PRIMARY_SPLIT][labels.node_indices]
        return cls(ensemble.predictions.name, dataset, labels, outputs)

    @classmethod
    def from_runs(cls, dataset: Dataset, method: Predictions) -> Self:
        """For the folds that `method` has runs of, which are all unless `runs.count` is small."""
        splits = sorted({run.split for run in method.runs} & {*dataset.list_splits(PRIMARY_SPLIT)})
        labels = dataset.select_labels((dataset.splits[splits] == VAL).any(0))
        outputs = np.empty((len(labels), dataset.task.output_width), np.float32)
        for split in splits:
            nodes = dataset.get_nodes(VAL, split)
            pairs = zip(method.runs, method.outputs, strict=True)
            fold_outputs = [rows[nodes] for run, rows in pairs if run.split == split]
            outputs[labels.node_indices.searchsorted(nodes)] = np.mean(fold_outputs, 0)
        return cls(method.name, dataset, labels, outputs)

    def select_shared_nodes(self, other: Self) -> Self:
        """The rows of the nodes that `other` has too."""
        is_shared = np.isin(self.labels.node_indices, other.labels.node_indices)
        return self._replace(labels=self.labels.select(is_shared), outputs=self.outputs[is_shared])

    def predict_prior(self) -> Self:
        """The same nodes, each with the best constant output for their labels."""
        prior = self.dataset.task.compute_prior(self.labels.values)
        return self._replace(outputs=np.broadcast_to(prior, self.outputs.shape))

    def compute_score(self) -> float | None:
        """In the task's metric."""
        return self.dataset.task.metric.compute_if_defined(self.labels.values, self.outputs)

    def compute_statistics(self) -> ScoreStatistics:
        sample = self.labels.node_indices, self.labels.values, self.outputs
        return ScoreStatistics.from_samples(self.dataset, [sample], self.dataset.task.metric)
