"""A method's scores for each run, and their means. An undefined score is None."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from nodewise.data.dataset import TEST, VAL, Dataset
from nodewise.data.predictions import Predictions
from nodewise.data.task import Metric


def iterate_subset(
    dataset: Dataset, method: Predictions, subset: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield, for each run, the nodes in `subset` of its split, their labels and their outputs."""
    for run, outputs in zip(method.runs, method.outputs, strict=True):
        nodes = dataset.get_nodes(subset, run.split)
        yield nodes, dataset.labels[nodes], outputs[nodes]


def compute_val_scores(dataset: Dataset, method: Predictions) -> list[float | None]:
    """Each run's validation score, in the task's metric."""
    return [
        dataset.task.metric.compute_if_defined(labels, outputs)
        for _, labels, outputs in iterate_subset(dataset, method, VAL)
    ]


def find_best_index(scores: Sequence[float | None], metric: Metric) -> int:
    """The index of the best of `scores`. In a tie, or if all are None, the first."""
    return int(np.argmax([-np.inf if s is None else s * metric.direction for s in scores]))


def score_runs(dataset: Dataset, method: Predictions) -> list[dict[str, Any]]:
    """The rows of metrics/runs.csv: each run's validation score, test scores and test loss."""
    rows, scores_by_key = [], {}
    for run, outputs in zip(method.runs, method.outputs, strict=True):
        key = id(outputs), run.split  # an unseeded estimator's runs of a split share one array
        if key not in scores_by_key:
            scores_by_key[key] = _score_outputs(dataset, run.split, outputs)
        rows.append({"method": method.name, **run._asdict(), **scores_by_key[key]})
    return rows


def _score_outputs(dataset: Dataset, split: int, outputs: np.ndarray) -> dict[str, float | None]:
    task = dataset.task
    val, test = (
        (dataset.labels[nodes], outputs[nodes])
        for nodes in (dataset.get_nodes(VAL, split), dataset.get_nodes(TEST, split))
    )
    return {
        "val_score": task.metric.compute_if_defined(*val),
        **{metric.name: metric.compute_if_defined(*test) for metric in task.metrics},
        task.loss_key: task.compute_loss(*test),
    }


def summarize_runs(dataset: Dataset, method: Predictions) -> dict[str, Any]:
    """Means over runs. `val_score` and `test_score` are in the task's metric."""
    rows = score_runs(dataset, method)
    test_scores = [row[dataset.task.metric_name] for row in rows]
    return {
        "val_score": compute_mean(row["val_score"] for row in rows),
        "test_score": compute_mean(test_scores),
        "test_std": compute_std(test_scores),
        **average_columns(rows, [metric.name for metric in dataset.task.metrics]),
    }


def average_columns(rows: list[dict[str, Any]], keys: Iterable[str]) -> dict[str, Any]:
    """The mean over `rows` of each of `keys`."""
    return {key: compute_mean(row[key] for row in rows) for key in keys}


def compute_mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are not None, or None if there is none."""
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None


def compute_std(values: Iterable[float | None]) -> float | None:
    """The sample standard deviation of the values that are not None: 0 for one, None for none."""
    defined = [value for value in values if value is not None]
    return float(np.std(defined, ddof=min(len(defined) - 1, 1))) if defined else None
