"""Test accuracy by connection, degree and local homophily."""

from typing import Any

import numpy as np
from scipy import sparse

from nodewise.data.dataset import TEST, Dataset
from nodewise.data.predictions import Predictions
from nodewise.evaluation.classification.homophily import (
    compute_local_homophily,
    count_neighbor_classes,
)
from nodewise.evaluation.degree_groups import make_degree_masks
from nodewise.evaluation.scoring import iterate_subset


def score_groups(
    dataset: Dataset,
    simple_graph: sparse.csr_array,
    method: Predictions,
    no_edge_method: Predictions,
) -> list[dict[str, Any]]:
    """The rows of metrics/groups.csv, over all runs. A group without test nodes is omitted.

    `no_edge_method` has the same runs as `method`, or none.
    """
    test_counts, correct_counts = _count_test_predictions(dataset, method)
    no_edge_counts = _count_test_predictions(dataset, no_edge_method)[1]
    return [
        {
            "by": criterion,
            "group": name,
            "test_nodes": total / len(method.runs),
            "accuracy": correct_counts[mask].sum() / total,
            "no_graph_accuracy": (
                no_edge_counts[mask].sum() / total if no_edge_method.runs else None
            ),
        }
        for (criterion, name), mask in _make_group_masks(dataset, simple_graph).items()
        if (total := test_counts[mask].sum())
    ]


def _make_group_masks(
    dataset: Dataset, simple_graph: sparse.csr_array
) -> dict[tuple[str, str], np.ndarray]:
    """A boolean mask over the nodes for each pair of a criterion and a group name."""
    masks = make_degree_masks(simple_graph)
    local_homophily = compute_local_homophily(
        *count_neighbor_classes(simple_graph, dataset.labels, dataset.task.output_width)
    )
    for quarter in range(4):
        name = f"{25 * quarter} to {25 * quarter + 25}%"
        masks["local homophily", name] = np.minimum(np.floor(local_homophily * 4), 3) == quarter
    return masks


def _count_test_predictions(dataset: Dataset, method: Predictions) -> tuple[np.ndarray, np.ndarray]:
    """For each node: the number of runs that test it, and of those that classify it correctly."""
    test_counts, correct_counts = np.zeros((2, len(dataset)))
    for nodes, labels, probabilities in iterate_subset(dataset, method, TEST):
        test_counts[nodes] += 1
        correct_counts[nodes] += probabilities.argmax(1) == labels
    return test_counts, correct_counts
