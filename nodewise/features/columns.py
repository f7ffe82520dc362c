"""Encode a graph's typed columns, and flag the rows whose values are blank or unseen."""

from copy import deepcopy

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.data.dataset import NodeFlag
from nodewise.data.digests import digest_texts, find_digest_indices
from nodewise.data.features import VECTORS_COLUMN, FeatureMatrix
from nodewise.data.graph import Graph
from nodewise.data.schema import Schema
from nodewise.features.encoding import ENCODERS, MAX_CATEGORY_COUNT, is_blank

MAX_UNSATURATED_CATEGORY_COUNT = 50
MAX_SINGLETON_SHARE = 0.1


def encode_columns(
    graph: Graph, schema: Schema, train_nodes: np.ndarray | None
) -> tuple[FeatureMatrix, Schema, np.ndarray]:
    """The features of `graph.columns` and `graph.vectors`, the fitted schema, and `NodeFlag` bits.

    Args:
        graph: The unencoded graph.
        schema: Each column's kind. Encoders that it lacks are fitted, and stored in a copy.
        train_nodes: The indices of the nodes whose categories count as seen. None for new nodes,
            whose `schema` has the fitted encoders and the seen categories.
    """
    schema, blocks = deepcopy(schema), {}
    blank_counts, flags = np.zeros(len(graph), np.int32), np.zeros(len(graph), np.uint8)
    for name, column in schema["columns"].items():
        values = graph.columns[name].combine_chunks()
        blocks[name] = ENCODERS[column["kind"]](values, column.setdefault("encoder", {}))
        blank_counts += (is_blank_value := is_blank(values))
        if column["kind"] == "category":
            if train_nodes is not None:
                column["seen"] = _digest_seen_categories(values.take(train_nodes))
            if column["seen"]:
                is_unseen = find_digest_indices(values, column["seen"]) < 0
                flags[is_unseen & ~is_blank_value] |= NodeFlag.NEW_CATEGORY.value
    if not graph.vectors.shape[1]:
        flags[blank_counts > len(blocks) / 2] |= NodeFlag.MOSTLY_BLANK.value
    return FeatureMatrix.from_blocks(blocks | {VECTORS_COLUMN: graph.vectors}), schema, flags


def _digest_seen_categories(values: pa.Array) -> list[str]:
    """The digests of the training values, or an empty list if unseen values are expected.

    The share of values that occur once estimates how often a new row has an unseen one.
    """
    categories, counts = pc.value_counts(values.drop_null()).flatten()
    is_saturated = np.count_nonzero(counts.to_numpy() == 1) <= MAX_SINGLETON_SHARE * len(values)
    if len(categories) > (MAX_CATEGORY_COUNT if is_saturated else MAX_UNSATURATED_CATEGORY_COUNT):
        return []
    return sorted(digest_texts(categories.to_pylist()))
