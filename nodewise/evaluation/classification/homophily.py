"""The five measures of label agreement along edges that Platonov et al. (2023) compare."""

from typing import Any

import numpy as np
from scipy import sparse

from nodewise.data.dataset import Dataset
from nodewise.evaluation.heterophily import get_known_labels
from nodewise.tasks.classification import UNLABELLED

SIGNIFICANCE_LEVEL = 0.001


def count_neighbor_classes(
    simple_graph: sparse.csr_array, labels: np.ndarray, class_count: int
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Two nodes-by-classes matrices: the one-hot labels, and the neighbour count in each class."""
    nodes = np.flatnonzero(labels != UNLABELLED).astype(np.int32)
    entries = np.ones(len(nodes), np.float32), (nodes, labels[nodes].astype(np.int32))
    one_hot = sparse.csr_array(entries, (len(labels), class_count))
    return one_hot, simple_graph @ one_hot


def compute_local_homophily(
    one_hot: sparse.csr_array, neighbor_counts: sparse.csr_array
) -> np.ndarray:
    """The share of each node's labelled neighbours in its class, or NaN if that is undefined.

    The arguments are the results of `count_neighbor_classes`.
    """
    with np.errstate(invalid="ignore"):
        return (one_hot * neighbor_counts).sum(1) / (neighbor_counts.sum(1) * one_hot.sum(1))


def compute_homophily(
    simple_graph: sparse.csr_array, labels: np.ndarray, class_count: int
) -> dict[str, Any]:
    """The measures over the edges between labelled nodes. An undefined measure is None."""
    one_hot, neighbor_counts = count_neighbor_classes(simple_graph, labels, class_count)
    local_homophily = compute_local_homophily(one_hot, neighbor_counts).astype(float)
    local_homophily = local_homophily[~np.isnan(local_homophily)]
    edge_counts = _count_class_pairs(one_hot, neighbor_counts)
    class_sizes = one_hot.astype(float).sum(0)
    with np.errstate(invalid="ignore", divide="ignore"):
        joint = edge_counts / edge_counts.sum()
        marginal = joint.sum(1)
        chance = np.sum(marginal**2)
        excess = np.nan_to_num(joint.diagonal() / marginal) - class_sizes / class_sizes.sum()
        measures = {
            "edge": joint.trace(),
            "node": local_homophily.sum() / np.float64(len(local_homophily)),
            "class_insensitive": excess.clip(0).sum() / (np.count_nonzero(class_sizes) - 1),
            "adjusted": (joint.trace() - chance) / (1 - chance),
            "informativeness": 2 - _compute_entropy(joint) / _compute_entropy(marginal),
        }
    values = {
        name: float(value) if len(local_homophily) and np.isfinite(value) else None
        for name, value in measures.items()
    }
    return {"label_informativeness": values.pop("informativeness"), "homophily": values}


def has_label_dependent_edges(dataset: Dataset, simple_graph: sparse.csr_array) -> bool:
    """A chi-squared test that the known labels at an edge's two endpoints are dependent."""
    from scipy.special import chdtrc  # slow to import, and seldom needed

    edge_counts = _count_class_pairs(
        *count_neighbor_classes(simple_graph, get_known_labels(dataset), dataset.task.output_width)
    )
    totals = edge_counts.sum(1)
    class_count = np.count_nonzero(totals)
    if class_count < 2:
        return False
    expected = np.outer(totals, totals) / totals.sum()
    is_used = expected > 0
    statistic = np.sum((edge_counts - expected)[is_used] ** 2 / expected[is_used]) / 2
    return bool(chdtrc(class_count * (class_count - 1) / 2, statistic) < SIGNIFICANCE_LEVEL)


def _count_class_pairs(one_hot: sparse.csr_array, neighbor_counts: sparse.csr_array) -> np.ndarray:
    """Edge counts by the classes of both endpoints. Each edge is counted in both directions."""
    return (one_hot.T.astype(float) @ neighbor_counts).toarray()


def _compute_entropy(probabilities: np.ndarray) -> np.float64:
    probabilities = probabilities[probabilities > 0]
    return -np.sum(probabilities * np.log(probabilities))
