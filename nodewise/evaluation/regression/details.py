"""The parts of details.json, and the committed CSV files, that describe a numeric label."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from nodewise import paths
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, VAL, Dataset
from nodewise.data.history import History
from nodewise.data.matrices import to_simple_graph
from nodewise.data.predictions import Predictions
from nodewise.evaluation.degree_groups import make_degree_masks
from nodewise.evaluation.heterophily import get_known_labels
from nodewise.evaluation.regression.values import format_value
from nodewise.evaluation.scoring import compute_mean, iterate_subset
from nodewise.evaluation.summary import ScoredEnsemble, ScoredMethods
from nodewise.tasks.regression.calibration import IntervalCalibration
from nodewise.tasks.regression.metrics import compute_residuals

MAX_POINT_COUNT = 3000
MAX_RANGE_COUNT, MIN_RANGE_SIZE = 5, 20
MAX_MISTAKE_COUNT = 12
COVERAGE_LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
Rows = list[dict[str, Any]]


def add_details(
    details: dict[str, Any], ensemble: ScoredEnsemble, methods: ScoredMethods, history: History
) -> dict[str, Any]:
    """A copy of `details`, which has the keys of every task, with those of regression."""
    pooled, result, calibration = ensemble.pooled, ensemble.result, ensemble.calibration
    assert isinstance(calibration, IntervalCalibration)
    simple_graph, coverage = to_simple_graph(pooled.graph.adjacency), details["coverage"]
    test = pooled.get_labels(TEST, PRIMARY_SPLIT)
    labels, outputs = test.values, result.final_outputs[test.node_indices]
    hits = calibration.compute_hits(labels, outputs, coverage)
    level_hits = {each: calibration.compute_hits(labels, outputs, each) for each in COVERAGE_LEVELS}
    rows = slice(None, None, -(-len(labels) // MAX_POINT_COUNT))
    lower, upper = calibration.compute_intervals(outputs[rows], coverage)
    points = {"label": labels[rows], "predicted": outputs[rows, 0], "lower": lower, "upper": upper}
    return details | {
        "task": pooled.task.name,
        # As text, since details.json rounds numbers to a fixed number of decimals.
        "points": {key: [f"{value:.7g}" for value in values] for key, values in points.items()},
        **_describe_ranges(labels, outputs, hits),
        "coverages": [
            {"requested": level, "observed": each.mean()}
            for level, each in level_hits.items()
            if not np.isnan(each).any()
        ],
        "groups": _score_groups(
            pooled, simple_graph, result.predictions, result.no_edge_predictions
        ),
        "mistakes": _find_largest_errors(pooled, simple_graph, result.final_outputs, calibration),
        "embedding": "output" if history.embedding.shape[1] == 1 else "last hidden layer",
    }


def make_tables(dataset: Dataset, details: dict[str, Any]) -> dict[Path, Rows]:
    """The rows of each CSV file, by path. A field that dvc.yaml plots for classes is blank."""
    return {
        paths.METRICS / "runs.csv": [row | {"accuracy": None} for row in details["runs"]],
        paths.METRICS / "classes.csv": [
            row | {"class": None, "f1": None} for row in details["ranges"]
        ],
        paths.METRICS / "groups.csv": [row | {"accuracy": None} for row in details["groups"]],
        paths.PLOTS / "confusion.csv": details["confusion"],
    }


def make_leaderboard_columns(dataset: Dataset, method: Predictions) -> dict[str, Any]:
    """The task's metrics are all that regression has."""
    return {}


def _describe_ranges(labels: np.ndarray, outputs: np.ndarray, hits: np.ndarray) -> dict[str, Rows]:
    """`ranges` scores the nodes by quantile of their prediction. `confusion` has the same bins."""
    predicted, residuals = outputs[:, 0].astype(float), compute_residuals(labels, outputs)
    count = min(max(len(labels) // MIN_RANGE_SIZE, 1), MAX_RANGE_COUNT)
    edges = np.unique(np.quantile(predicted, np.arange(1, count) / count, method="lower"))
    texts = list(map(format_value, edges))
    names = [f"{low} to {high}" for low, high in pairwise(texts)]
    names = [f"up to {texts[0]}", *names, f"over {texts[-1]}"] if texts else ["all"]
    bins = edges.searchsorted(predicted)
    cells, counts = np.unique([edges.searchsorted(labels), bins], axis=1, return_counts=True)
    return {
        "ranges": [
            {
                "predicted": name,
                "test_nodes": int(mask.sum()),
                "mean_residual": residuals[mask].mean(),
                "mae": abs(residuals[mask]).mean(),
                "coverage": None if np.isnan(hits).any() else hits[mask].mean(),
            }
            for index, name in enumerate(names)
            if (mask := bins == index).any()
        ],
        # Numbered, since a plot sorts its rows and columns as text.
        "confusion": [
            {
                "actual": f"{actual + 1}: {names[actual]}",
                "predicted": f"{index + 1}: {names[index]}",
                "nodes": node_count,
            }
            for actual, index, node_count in zip(*cells, counts, strict=True)
        ],
    }


def _score_groups(
    dataset: Dataset,
    simple_graph: sparse.csr_array,
    method: Predictions,
    no_edge_method: Predictions,
) -> Rows:
    """The rows of metrics/groups.csv, over all runs. A group without test nodes is omitted."""

    def list_errors(predictions: Predictions, mask: np.ndarray) -> np.ndarray:
        errors = [
            abs(compute_residuals(labels, outputs))[mask[nodes]]
            for nodes, labels, outputs in iterate_subset(dataset, predictions, TEST)
        ]
        return np.concatenate([[], *errors])

    return [
        {
            "by": criterion,
            "group": name,
            "test_nodes": len(errors) / len(method.runs),
            "mae": errors.mean(),
            "no_graph_mae": compute_mean(list_errors(no_edge_method, mask).tolist()),
        }
        for (criterion, name), mask in make_degree_masks(simple_graph).items()
        if len(errors := list_errors(method, mask))
    ]


def _find_largest_errors(
    dataset: Dataset,
    simple_graph: sparse.csr_array,
    outputs: np.ndarray,
    calibration: IntervalCalibration,
) -> Rows:
    """The validation nodes with the largest residual for their prediction. It reads no test label.

    `outputs` have a row for every node, and are out of fold.
    """
    val, known_labels = dataset.get_labels(VAL, PRIMARY_SPLIT), get_known_labels(dataset)
    ratios = calibration.normalize_residuals(val.values, outputs[val.node_indices])
    rows = []
    for node in val.node_indices[np.argsort(-abs(ratios), kind="stable")[:MAX_MISTAKE_COUNT]]:
        neighbor_labels = known_labels[simple_graph[[node]].indices]
        neighbor_labels = neighbor_labels[~np.isnan(neighbor_labels)]
        rows.append(
            {
                "id": dataset.graph.ids[node],
                "label": format_value(dataset.labels[node]),
                "predicted": format_value(outputs[node, 0]),
                "neighbour_count": len(neighbor_labels),
                "neighbour_mean": format_value(neighbor_labels.mean())
                if len(neighbor_labels)
                else "",
            }
        )
    return rows
