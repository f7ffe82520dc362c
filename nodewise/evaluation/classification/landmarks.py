"""The nodes that the figures annotate."""

from typing import Any

import numpy as np
from scipy import sparse

from nodewise.data.dataset import Dataset


def find_boundary_node(dataset: Dataset, embedding: np.ndarray) -> dict[str, Any] | None:
    """Of the two classes with the closest centroids: the first's node nearest the second's.

    None if all nodes have the same embedding.
    """
    if not np.ptp(embedding, axis=0).any():
        return None
    class_indices = np.unique(dataset.labels[dataset.is_labelled])
    centroids = np.array([embedding[dataset.labels == index].mean(0) for index in class_indices])
    distances = np.array([np.linalg.norm(centroids - centroid, axis=1) for centroid in centroids])
    distances[np.tril_indices(len(class_indices))] = np.inf
    first, second = np.unravel_index(distances.argmin(), distances.shape)
    members = np.flatnonzero(dataset.labels == class_indices[first])
    node = members[np.linalg.norm(embedding[members] - centroids[second], axis=1).argmin()]
    return {
        "id": dataset.graph.ids[node],
        "index": node,
        "class": dataset.task.output_names[class_indices[first]],
        "nearest_to": dataset.task.output_names[class_indices[second]],
    }


def find_class_hubs(dataset: Dataset, simple_graph: sparse.csr_array) -> list[int]:
    """The index of the node with the highest degree in each class."""
    degrees = np.diff(simple_graph.indptr)
    members_by_class = (
        np.flatnonzero(dataset.labels == index) for index in range(dataset.task.output_width)
    )
    return [int(members[degrees[members].argmax()]) for members in members_by_class if len(members)]
