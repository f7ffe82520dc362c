"""The checks of the data audit that need numbers, which read no test label, and their summary."""

from typing import Any

import numpy as np
from scipy import sparse

from nodewise.data.dataset import Dataset
from nodewise.evaluation.heterophily import describe_heterophily, get_known_labels
from nodewise.evaluation.regression.values import format_value

OUTLIER_SHARE, MAX_OUTLIER_COUNT = 0.01, 10
MAX_VARIANCE_SHARE = 0.5  # of the outliers
MIN_NODE_COUNT = 30


def audit_labels(dataset: Dataset, simple_graph: sparse.csr_array) -> dict[str, list[str]]:
    """Messages by kind of finding. The arguments are those of `audit_data`."""
    labels = get_known_labels(dataset)
    correlation = compute_neighbor_correlation(simple_graph, labels)
    return {
        "outliers": _find_outliers(labels[~np.isnan(labels)]),
        "heterophily": describe_heterophily(
            dataset, simple_graph, correlation, "the correlation of neighbours' labels"
        ),
    }


def count_labels(dataset: Dataset) -> dict[str, Any]:
    """For metrics/data.json."""
    labels = dataset.labels[dataset.is_labelled]
    functions: list[Any] = [np.min, np.median, np.mean, np.max, np.std]
    return {"label": {function.__name__: float(function(labels)) for function in functions}}


def measure_homophily(dataset: Dataset, simple_graph: sparse.csr_array) -> dict[str, Any]:
    """For metrics/data.json, from all labels."""
    correlation = compute_neighbor_correlation(simple_graph, dataset.labels)
    return {"homophily": {"correlation": correlation}}


def compute_neighbor_correlation(
    simple_graph: sparse.csr_array, labels: np.ndarray
) -> float | None:
    """Pearson's, over the edges between labelled nodes: Newman's numeric assortativity."""
    is_labelled = ~np.isnan(labels)
    degrees = is_labelled * (simple_graph @ is_labelled.astype(float))
    linked_labels = labels[degrees > 0]
    if not len(linked_labels) or not np.ptp(linked_labels):
        return None
    deviations = np.nan_to_num(labels - np.average(linked_labels, weights=degrees[degrees > 0]))
    return float((deviations * (simple_graph @ deviations)).sum() / (degrees * deviations**2).sum())


def _find_outliers(labels: np.ndarray) -> list[str]:
    squares = (labels - labels.mean()) ** 2
    count = min(max(int(OUTLIER_SHARE * len(labels)), 1), MAX_OUTLIER_COUNT)
    rows = np.argsort(-squares)[:count]
    if len(labels) < MIN_NODE_COUNT or squares[rows].sum() <= MAX_VARIANCE_SHARE * squares.sum():
        return []
    return [
        f"{count} of the {len(labels):,} training and validation labels account for "
        f"{squares[rows].sum() / squares.sum():.0%} of their variance. The most extreme is "
        f"{format_value(labels[rows[0]])}, and the median {format_value(np.median(labels))}. R2 "
        "and RMSE depend mostly on such nodes, so compare by MAE too. If they are errors or "
        "placeholders, correct them or list them under `missing` in source.yaml."
    ]
