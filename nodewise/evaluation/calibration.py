"""The only call site of `Task.fit_calibration`."""

from nodewise.data.dataset import PRIMARY_SPLIT, VAL, Dataset
from nodewise.data.predictions import Predictions
from nodewise.data.task import Calibration


def fit_calibration(dataset: Dataset, predictions: Predictions) -> Calibration:
    """For the mean output of the primary split's runs, on its validation nodes."""
    val = dataset.get_labels(VAL, PRIMARY_SPLIT)
    outputs = predictions.average_runs(PRIMARY_SPLIT)[val.node_indices]
    return dataset.task.fit_calibration(val.values, outputs)
