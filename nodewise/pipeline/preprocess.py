"""From a source's data set to the prepared one, with its encoded columns."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from nodewise.config.preprocess import Preprocess, Split
from nodewise.data.dataset import PRIMARY_SPLIT, SUBSET_NAMES, TEST, TRAIN, VAL, Dataset, NodeFlag
from nodewise.data.features import VECTORS_COLUMN, FeatureMatrix
from nodewise.data.matrices import make_empty_matrix
from nodewise.data.schema import Schema
from nodewise.evaluation.task_modules import import_task_module
from nodewise.features.adjacency import clean_graph, compute_weight_unit, rescale_graph
from nodewise.features.fingerprint import compute_fingerprint
from nodewise.splitting.copies import find_groups
from nodewise.splitting.splits import count_folds, make_splits


class PreparedDataset(NamedTuple):
    dataset: Dataset
    columns: FeatureMatrix


def preprocess_dataset(dataset: Dataset, settings: Preprocess, split: Split) -> PreparedDataset:
    """Make the splits, select the metric, select and encode the columns, and clean the edges."""
    dataset = replace(dataset, groups=find_groups(dataset))
    dataset = replace(
        dataset, splits=make_splits(dataset, split), fold_count=count_folds(dataset, split)
    )
    train = dataset.get_labels(TRAIN, PRIMARY_SPLIT)
    dataset = replace(dataset, task=dataset.task.resolve_metric(train.values))
    if dataset.graph.columns is not None:
        # Imported here, since it imports pyarrow.
        from nodewise.evaluation.audit.column_exclusion import exclude_unavailable_columns

        dataset = exclude_unavailable_columns(dataset)
    dataset, columns = encode_dataset(dataset, train.node_indices)

    graph = dataset.graph
    weight_unit = dataset.schema.get("weight_unit") or compute_weight_unit(
        graph.adjacency, settings
    )
    dataset = replace(dataset, graph=rescale_graph(graph, weight_unit))
    dataset = prepare_edges(PreparedDataset(dataset, columns), settings).dataset
    schema: Schema = {
        **dataset.schema,
        "weight_unit": weight_unit,
        **compute_fingerprint(dataset, columns),
    }
    if "columns" not in schema:
        schema["feature_count"] = columns.width
    if graph.is_directed or graph.has_repeats:
        schema["has_edge_details"] = True
    return PreparedDataset(replace(dataset, schema=schema), columns)


def encode_dataset(dataset: Dataset, train_nodes: np.ndarray | None) -> PreparedDataset:
    """Move the graph's columns and vectors to a feature matrix.

    `train_nodes` is None for new nodes, whose schema holds the fitted encoders.
    """
    graph, schema, flags = dataset.graph, dataset.schema, np.zeros(len(dataset), np.uint8)
    if graph.columns is None:
        columns = FeatureMatrix(graph.vectors, {VECTORS_COLUMN: int(graph.vectors.shape[1])})
    else:
        from nodewise.features.columns import encode_columns  # deferred: it imports pyarrow

        columns, schema, flags = encode_columns(graph, schema, train_nodes)
    graph = replace(graph, columns=None, vectors=make_empty_matrix())
    return PreparedDataset(replace(dataset, graph=graph, schema=schema, flags=flags), columns)


def prepare_edges(encoded: PreparedDataset, settings: Preprocess) -> PreparedDataset:
    """Apply `settings` to edges whose weights are rescaled, and flag nodes without any input."""
    dataset, values = encoded.dataset, encoded.columns.values
    graph, flags = clean_graph(dataset.graph, settings), dataset.flags.copy()
    has_neighbours = np.diff(graph.adjacency.indptr) > (graph.adjacency.diagonal() > 0)
    flags[~has_neighbours] |= NodeFlag.ISOLATED.value
    if not isinstance(values, np.ndarray):
        flags[np.diff(values.indptr) == 0] |= NodeFlag.MOSTLY_BLANK.value
    return PreparedDataset(replace(dataset, graph=graph, flags=flags), encoded.columns)


def describe_dataset(prepared: PreparedDataset, simple_graph: sparse.csr_array) -> dict[str, Any]:
    """The content of metrics/data.json. Homophily uses all labels, and is only reported."""
    dataset, subsets = prepared.dataset, (TRAIN, VAL, TEST)
    data_audit = import_task_module(dataset.task.name, "data_audit")
    return {
        "nodes": len(dataset),
        "edges": simple_graph.nnz // 2,
        "features": prepared.columns.width,
        **data_audit.count_labels(dataset),
        **{
            SUBSET_NAMES[subset]: len(dataset.get_nodes(subset, PRIMARY_SPLIT))
            for subset in subsets
        },
        "unlabelled": np.count_nonzero(~dataset.is_labelled),
        "isolated": np.count_nonzero(np.diff(simple_graph.indptr) == 0),
        **data_audit.measure_homophily(dataset, simple_graph),
    }
