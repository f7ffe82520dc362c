"""Precision, recall and F1 of each class, and the confusion matrix."""

from typing import Any

import numpy as np

from nodewise.data.dataset import TEST, Dataset
from nodewise.data.predictions import Predictions
from nodewise.evaluation.scoring import compute_mean, compute_std, iterate_subset
from nodewise.tasks.classification.metrics import compute_class_scores, compute_confusion


def score_classes(dataset: Dataset, method: Predictions) -> tuple[list[dict[str, Any]], np.ndarray]:
    """A row for each class, and the confusion matrix: both are means over runs, on test nodes.

    A class's scores cover the runs in which it has a test node, and are None without such a run.
    """
    matrices = [
        compute_confusion(labels, probabilities)
        for _, labels, probabilities in iterate_subset(dataset, method, TEST)
    ]
    run_scores = [compute_class_scores(matrix) for matrix in matrices]
    rows = []
    for index, name in enumerate(dataset.task.output_names):
        values_by_key = {
            key: [scores[key][index] for scores in run_scores if scores["support"][index]]
            for key in ("precision", "recall", "f1")
        }
        support = np.mean([scores["support"][index] for scores in run_scores])
        rows.append(
            {
                "class": name,
                **{key: compute_mean(values) for key, values in values_by_key.items()},
                "f1_std": compute_std(values_by_key["f1"]),
                "support": int(support) if support.is_integer() else support,
            }
        )
    return rows, np.mean(matrices, 0)
