"""The finding that linked nodes have unrelated labels."""

import numpy as np
from scipy import sparse

from nodewise.data.dataset import PRIMARY_SPLIT, TRAIN, VAL, Dataset

MIN_HOMOPHILY = 0.25  # of a measure that is 0 by chance, and at most 1
MIN_KNOWN_EDGE_COUNT = 20


def get_known_labels(dataset: Dataset) -> np.ndarray:
    """The primary split's training and validation labels. All other nodes are unlabelled."""
    is_known = np.isin(dataset.splits[PRIMARY_SPLIT], (TRAIN, VAL))
    return np.where(is_known, dataset.labels, dataset.task.missing_label)


def count_known_edges(dataset: Dataset, simple_graph: sparse.csr_array) -> float:
    """The edges between two nodes of `get_known_labels`."""
    is_known = dataset.task.is_labelled(get_known_labels(dataset)).astype(np.float32)
    return float(is_known @ (simple_graph @ is_known) / 2)


def describe_heterophily(
    dataset: Dataset, simple_graph: sparse.csr_array, homophily: float | None, definition: str
) -> list[str]:
    """A message if `homophily`, which is that of `get_known_labels`, is low."""
    if homophily is None or homophily >= MIN_HOMOPHILY:
        return []
    if count_known_edges(dataset, simple_graph) < MIN_KNOWN_EDGE_COUNT:
        return []
    return [
        f"Edges have little homophily ({homophily:.2f}, {definition}, among training "
        "and validation nodes), and a plain GCN often scores poorly on such graphs. To try the "
        "models for heterophily, run `dvc exp run -S 'compare.models=[all]'`."
    ]
