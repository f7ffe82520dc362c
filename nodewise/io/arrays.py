"""Builds a `Dataset` from arrays in which a node is identified by its index."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nodewise.data.dataset import TEST, TRAIN, VAL, Dataset
from nodewise.data.graph import Graph
from nodewise.data.matrices import build_adjacency, to_compact
from nodewise.io.edge_matrices import build_edge_matrices
from nodewise.tasks.classification import UNLABELLED, Classification


def get_npz_masks(arrays: Mapping[str, np.ndarray]) -> list[np.ndarray | None]:
    return [arrays.get(f"{subset}_masks") for subset in ("train", "val", "test")]


def convert_masks_to_splits(masks: Sequence[np.ndarray | None], node_count: int) -> np.ndarray:
    """`masks` has the train, val and test masks, each None or of shape (splits, nodes)."""
    split_count = max((len(np.atleast_2d(mask)) for mask in masks if mask is not None), default=0)
    splits = np.zeros((split_count, node_count), np.int8)
    for subset, mask in zip((TRAIN, VAL, TEST), masks, strict=True):
        if mask is not None:
            splits[np.broadcast_to(mask.astype(bool), splits.shape)] = subset
    return splits


def build_numbered_dataset(
    features: Any,
    labels: np.ndarray,
    edges: np.ndarray | tuple[np.ndarray, np.ndarray],
    masks: Sequence[np.ndarray | None] = (None, None, None),
    weights: np.ndarray | None = None,
    with_edge_details: bool = True,
) -> Dataset:
    """Build a classification dataset whose ids and class names are their indices.

    Args:
        features: A dense or sparse matrix with a row for each node, or None.
        labels: Each node's class index. A negative value or NaN means unlabelled.
        edges: The source indices and the target indices.
        masks: See `convert_masks_to_splits`.
        weights: Each edge's weight. The default is 1.
        with_edge_details: Whether to keep the edges' directions and repeat counts.
    """
    node_count = len(labels)
    if with_edge_details:
        matrices = build_edge_matrices(edges[0], edges[1], node_count, weights)._asdict()
    else:
        matrices = {"adjacency": build_adjacency(edges[0], edges[1], node_count, weights)}
    graph = Graph(
        [str(node) for node in range(node_count)],
        vectors=to_compact(np.empty((node_count, 0)) if features is None else features),
        **matrices,
    )
    task = Classification(tuple(map(str, range(int(np.nanmax(labels)) + 1))))
    values = np.where(labels >= 0, labels, UNLABELLED).astype(np.int32)
    return Dataset(graph, task, values, convert_masks_to_splits(masks, node_count))
