"""Describe how a new export differs from the tables that it replaces."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from nodewise.data.dataset import Dataset
from nodewise.errors import format_list


def describe_changes(before: Dataset, after: Dataset) -> list[str]:
    """One line each for the rows, labels, classes, edges and columns."""
    ids = pd.Index(before.graph.ids).union(pd.Index(after.graph.ids), sort=False)
    old_indices = pd.Index(before.graph.ids).get_indexer(after.graph.ids)
    new_indices = np.flatnonzero(old_indices >= 0)
    old_indices = old_indices[new_indices]
    shared_count = len(new_indices)

    old_labels, new_labels = _get_labels(before)[old_indices], _get_labels(after)[new_indices]
    was_labelled, is_labelled = old_labels != "", new_labels != ""
    old_edges, new_edges = _reindex_edges(before, ids), _reindex_edges(after, ids)
    shared_edges = old_edges.astype(bool).multiply(new_edges.astype(bool))
    old_kinds, new_kinds = _get_column_kinds(before), _get_column_kinds(after)
    shared_columns = [name for name in new_kinds if name in old_kinds]
    return [
        f"rows: {_format_counts(len(before), len(after), shared_count)}",
        f"labels of the {shared_count:,} rows in both: "
        f"{np.sum(was_labelled & is_labelled & (old_labels != new_labels)):,} changed, "
        f"{np.sum(is_labelled & ~was_labelled):,} added, "
        f"{np.sum(was_labelled & ~is_labelled):,} removed",
        f"{after.task.output_noun}: "
        + _format_names(before.task.output_names, after.task.output_names),
        f"edges: {_format_counts(old_edges.nnz, new_edges.nnz, shared_edges.nnz)}, "
        f"{(old_edges != new_edges).multiply(shared_edges).sum():,} with another weight",
        f"columns: {_format_names(list(old_kinds), list(new_kinds))}",
        *(
            f"  {name}: was {old_kinds[name]}, is now {new_kinds[name]}"
            for name in shared_columns
            if old_kinds[name] != new_kinds[name]
        ),
    ]


def _get_labels(dataset: Dataset) -> np.ndarray:
    """Each node's label as text, which is empty for an unlabelled node."""
    labels = dataset.task.format_labels(dataset.labels).cast("string")
    return labels.fill_null("").to_numpy(zero_copy_only=False)


def _reindex_edges(dataset: Dataset, ids: pd.Index) -> sparse.csr_array:
    indices, edges = ids.get_indexer(dataset.graph.ids), dataset.graph.adjacency.tocoo()
    return sparse.csr_array((edges.data, (indices[edges.row], indices[edges.col])), (len(ids),) * 2)


def _get_column_kinds(dataset: Dataset) -> dict[str, str]:
    kinds = {name: column["kind"] for name, column in dataset.schema["columns"].items()}
    return kinds | {f"feature {name}": "number" for name in dataset.schema["features"]}


def _format_counts(old_count: int, new_count: int, shared_count: int) -> str:
    added_count, removed_count = new_count - shared_count, old_count - shared_count
    return f"{old_count:,} -> {new_count:,}; {added_count:,} added, {removed_count:,} removed"


def _format_names(old_names: Sequence[str], new_names: Sequence[str]) -> str:
    differences = {
        "added": sorted(set(new_names) - set(old_names)),
        "removed": sorted(set(old_names) - set(new_names)),
    }
    parts = [f"{change} {format_list(names, 10)}" for change, names in differences.items() if names]
    return "; ".join(parts) or "the same"
