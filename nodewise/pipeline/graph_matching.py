"""What a graph to be scored has in common with a saved model's training graph."""

from typing import NamedTuple

import numpy as np

from nodewise.data.dataset import Dataset
from nodewise.data.digests import digest_ids
from nodewise.data.labels import Labels
from nodewise.features.fingerprint import digest_labels, digest_nodes, has_training_edges
from nodewise.pipeline.saved_model import SavedModel

MIN_KNOWN_LABEL_SHARE = 0.5  # of the training labels whose nodes are in the graph


class GraphMatch(NamedTuple):
    # Whether it has the training graph's edges. Otherwise equal ids denote different nodes.
    is_related: bool
    has_same_nodes: bool
    # Each node's index in the training graph, or -1. All are -1 if the model has no id digests.
    training_indices: np.ndarray
    known_labels: Labels  # in the model's encoding; empty if most are unavailable


def match_graph(
    model: SavedModel, dataset: Dataset, training_dataset: Dataset | None
) -> GraphMatch:
    """Find the training nodes in `dataset`, and the labels that the model was fitted on.

    The labels come from `training_dataset` or, if that is None, from `dataset`.
    """
    # An older model that has columns stores no edge sample.
    is_related = "edge_digests" not in model.schema or has_training_edges(dataset, model.schema)
    training_indices, nodes = np.full(len(dataset), -1), np.zeros(0, int)
    if is_related and model.training_nodes and len(model.training_nodes.id_digests):
        id_digests = digest_ids(dataset.graph.ids)
        training_indices = _find_indices(id_digests, model.training_nodes.id_digests)
        is_labelled = model.training_nodes.is_labelled[training_indices]
        nodes = np.flatnonzero(is_labelled & (training_indices >= 0))

    source = dataset if training_dataset is None else training_dataset
    rows = nodes if training_dataset is None else training_indices[nodes]
    values = model.task.convert_labels(source.labels[rows], source.task)
    is_known = model.task.is_labelled(values)
    is_sufficient = is_known.sum() >= MIN_KNOWN_LABEL_SHARE * len(nodes)
    labels = Labels(nodes, values, source.groups[rows] if len(source.groups) else None)
    has_same_nodes = is_related and digest_nodes(dataset) == model.nodes_digest
    return GraphMatch(
        is_related, has_same_nodes, training_indices, labels.select(is_known & is_sufficient)
    )


def has_training_labels(model: SavedModel, dataset: Dataset) -> bool:
    """Whether `dataset`, which has the training graph's nodes, has the labels that `model` reads.

    A node that was unlabelled in training may have any label.
    """
    nodes = model.training_nodes
    if nodes is None or not nodes.labels_digest:
        return True
    values = model.task.convert_labels(dataset.labels[nodes.is_labelled], dataset.task)
    return digest_labels(values) == nodes.labels_digest


def _find_indices(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The index of each of `values` in `reference`, or -1."""
    order = np.argsort(reference)
    indices = order[reference.searchsorted(values, sorter=order).clip(max=len(order) - 1)]
    return np.where(reference[indices] == values, indices, -1)
