"""The misclassified validation nodes with the highest confidence."""

from typing import Any

import numpy as np
from scipy import sparse

from nodewise.data.dataset import PRIMARY_SPLIT, TEST, VAL, Dataset
from nodewise.tasks.classification import UNLABELLED
from nodewise.tasks.classification.calibration import ClassCalibration

MAX_MISTAKE_COUNT = 12


def find_confident_mistakes(
    dataset: Dataset,
    simple_graph: sparse.csr_array,
    probabilities: np.ndarray,
    calibration: ClassCalibration,
) -> list[dict[str, Any]]:
    """Such nodes are often mislabelled.

    No test label is read: correcting only those that a classifier disputes would raise its score.
    `probabilities` are uncalibrated, have a row for every node, and are out of fold.
    """
    class_names, nodes = dataset.task.output_names, dataset.get_nodes(VAL, PRIMARY_SPLIT)
    calibrated = calibration.calibrate(probabilities[nodes])
    predicted = calibration.predict_classes(calibrated)
    confidences = calibrated[np.arange(len(nodes)), predicted]
    rows = np.flatnonzero(predicted != dataset.labels[nodes])
    rows = rows[np.argsort(-confidences[rows], kind="stable")[:MAX_MISTAKE_COUNT]]
    return [
        {
            "id": dataset.graph.ids[node],
            "label": class_names[dataset.labels[node]],
            "predicted": class_names[class_index],
            "confidence": confidence,
            "neighbours": _count_neighbor_labels(dataset, simple_graph, node),
        }
        for node, class_index, confidence in zip(
            nodes[rows], predicted[rows], confidences[rows], strict=True
        )
    ]


def _count_neighbor_labels(
    dataset: Dataset, simple_graph: sparse.csr_array, node: int
) -> list[list[Any]]:
    """Pairs of a class name (None if unlabelled) and a count, the most frequent first."""
    neighbors = simple_graph.indices[simple_graph.indptr[node] : simple_graph.indptr[node + 1]]
    neighbors = neighbors[dataset.splits[PRIMARY_SPLIT, neighbors] != TEST]
    labels, counts = np.unique(dataset.labels[neighbors], return_counts=True)
    names = [None if label == UNLABELLED else dataset.task.output_names[label] for label in labels]
    return [[names[index], counts[index]] for index in np.argsort(-counts, kind="stable")]
