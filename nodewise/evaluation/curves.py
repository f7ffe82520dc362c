"""Training curves, summarised over runs."""

import numpy as np

from nodewise.data.dataset import VAL, Dataset
from nodewise.data.history import History
from nodewise.data.predictions import Run

CURVE_NAMES = ("train_loss", "val_loss", "val_score")  # the last axis of `History.curves`


def extract_curves(dataset: Dataset, history: History, runs: list[Run]) -> dict[str, np.ndarray]:
    """Each curve as runs by epochs. It is NaN after a run's end, and if its score is undefined."""
    curves = dict(zip(CURVE_NAMES, np.moveaxis(history.curves, 2, 0), strict=True))
    val_labels = (dataset.get_labels(VAL, run.split).values for run in runs)
    is_defined = np.array([dataset.task.metric.is_defined(labels) for labels in val_labels])
    curves["val_score"] = np.where(is_defined[:, None], curves["val_score"], np.nan)
    return curves


def summarize_curves(curves: dict[str, np.ndarray]) -> dict[str, dict[str, np.ndarray]]:
    """Each curve's mean, minimum and maximum by epoch, over the runs that reached that epoch.

    A curve is omitted if it has no epochs, or an epoch without any value.
    """
    return {
        name: {
            "mean": np.nanmean(values, 0),
            "low": np.nanmin(values, 0),
            "high": np.nanmax(values, 0),
        }
        for name, values in curves.items()
        if values.size and not np.isnan(values).all(0).any()
    }
