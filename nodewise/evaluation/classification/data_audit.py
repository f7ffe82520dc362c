"""The checks of the data audit that need classes, which read no test label, and their counts."""

from typing import Any

import numpy as np
from scipy import sparse

from nodewise.data.dataset import PRIMARY_SPLIT, TRAIN, Dataset
from nodewise.errors import format_list
from nodewise.evaluation.classification.homophily import compute_homophily
from nodewise.evaluation.heterophily import describe_heterophily, get_known_labels

MIN_CLASS_SIZE = 5


def audit_labels(dataset: Dataset, simple_graph: sparse.csr_array) -> dict[str, list[str]]:
    """Messages by kind of finding. The arguments are those of `audit_data`."""
    measures = compute_homophily(simple_graph, get_known_labels(dataset), dataset.task.output_width)
    adjusted = measures["homophily"]["adjusted"]
    return {
        "tiny_class": _find_tiny_classes(dataset),
        "heterophily": describe_heterophily(dataset, simple_graph, adjusted, "adjusted for chance"),
    }


def count_labels(dataset: Dataset) -> dict[str, Any]:
    """For metrics/data.json."""
    return {"classes": dataset.task.output_width}


def measure_homophily(dataset: Dataset, simple_graph: sparse.csr_array) -> dict[str, Any]:
    """For metrics/data.json, from all labels."""
    return compute_homophily(simple_graph, dataset.labels, dataset.task.output_width)


def _find_tiny_classes(dataset: Dataset) -> list[str]:
    names = dataset.task.output_names
    is_trained_on = (dataset.splits[dataset.list_splits(PRIMARY_SPLIT)] == TRAIN).any(0)
    sizes = np.bincount(dataset.labels[is_trained_on], minlength=len(names))
    items = [f"{names[i]!r} ({sizes[i]})" for i in np.flatnonzero(sizes < MIN_CLASS_SIZE)]
    if not items:
        return []
    return [
        f"Classes with fewer than {MIN_CLASS_SIZE} training nodes: {format_list(items, 10)}. They "
        "cannot be learned or scored reliably. Label more nodes, or merge the classes."
    ]
