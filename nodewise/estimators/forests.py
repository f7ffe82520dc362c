"""A scikit-learn forest as arrays: all trees' nodes in sequence, and the leaves' outputs as CSR."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.tree._tree import NODE_DTYPE, Tree

from nodewise.data.matrices import Matrix
from nodewise.data.task import Task
from nodewise.errors import UserError
from nodewise.estimators.base import State

LEAF = -1  # in place of a child index
NODE_FIELDS = {"left_child": "i4", "right_child": "i4", "feature": "i4", "threshold": "f8"}
INVALID_INDEX_MESSAGE = "The saved trees have an index out of range, so the model file is corrupt."


def pack_forest(forest: Any) -> State:
    trees = [estimator.tree_ for estimator in forest.estimators_]
    nodes = np.concatenate([tree.__getstate__()["nodes"] for tree in trees])
    shares = sparse.vstack(
        [
            sparse.csr_array(tree.value[:, 0] * (tree.children_left == LEAF)[:, None])
            for tree in trees
        ]
    )
    output_indices = getattr(forest, "classes_", np.zeros(1))  # a regressor has one output
    return {name: nodes[name].astype(dtype) for name, dtype in NODE_FIELDS.items()} | {
        "tree_offsets": np.cumsum([0, *(tree.node_count for tree in trees)]),
        "shares": shares.data,
        "share_classes": output_indices[shares.indices].astype(np.int32),
        "share_offsets": shares.indptr,
    }


def predict_forest(weights: State, rows: Matrix, task: Task) -> np.ndarray:
    arrays = weights["shares"], weights["share_classes"], weights["share_offsets"]
    try:
        shares = sparse.csr_array(arrays, (len(weights["feature"]), task.output_width))
        shares.check_format(full_check=True)
    except ValueError:
        raise UserError(INVALID_INDEX_MESSAGE) from None
    outputs = np.zeros((rows.shape[0], task.output_width))
    for start, end in pairwise(weights["tree_offsets"]):
        fields = {name: weights[name][start:end] for name in NODE_FIELDS}
        tree = _build_tree(fields, rows.shape[1])
        outputs += shares[start:end].toarray().take(tree.apply(rows), axis=0)
    return outputs / (len(weights["tree_offsets"]) - 1)


def _build_tree(fields: State, feature_count: int) -> Tree:
    """A tree for `apply` only. It validates the indices, which scikit-learn uses unchecked."""
    node_count = len(fields["feature"])
    inner_nodes = np.flatnonzero(fields["left_child"] != LEAF)
    children = np.stack([fields["left_child"][inner_nodes], fields["right_child"][inner_nodes]])
    is_valid = np.all((inner_nodes < children) & (children < node_count)) and node_count > 0
    if not is_valid or not np.isin(fields["feature"][inner_nodes], np.arange(feature_count)).all():
        raise UserError(INVALID_INDEX_MESSAGE)
    nodes, values = np.zeros(node_count, NODE_DTYPE), np.zeros((node_count, 1, 1))
    for name, array in fields.items():
        nodes[name] = array
    tree = Tree(feature_count, np.ones(1, np.intp), 1)
    tree.__setstate__({"max_depth": 0, "node_count": node_count, "nodes": nodes, "values": values})
    return tree
