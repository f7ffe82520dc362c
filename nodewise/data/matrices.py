"""Feature and adjacency matrices, in their canonical dense and sparse formats."""

from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

Matrix: TypeAlias = np.ndarray | sparse.csr_array
MIN_SPARSE_COLUMN_COUNT = 64  # fewer columns are faster dense


def make_empty_matrix() -> sparse.csr_array:
    return sparse.csr_array((0, 0), dtype=np.float32)


def build_adjacency(
    sources: np.ndarray, targets: np.ndarray, node_count: int, weights: np.ndarray | None = None
) -> sparse.csr_array:
    """The matrix with each edge's weight at [target, source].

    A repeated edge counts once, with its largest weight. A zero weight is no edge.

    Weights stay in float64 until `preprocess` has divided them by their unit, so that they round to
    the same float32 values in any unit.
    """
    if weights is None:
        is_edge = np.ones(len(sources), bool)
        return as_csr(
            sparse.coo_array((is_edge, (targets, sources)), (node_count, node_count)).tocsr()
        )
    keys = targets.astype(np.int64) * node_count + sources
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    max_weights = np.maximum.reduceat(weights[order], starts)
    first_indices = order[starts]
    entries = max_weights, (targets[first_indices], sources[first_indices])
    return as_csr(sparse.coo_array(entries, (node_count, node_count)), np.float64)


def discard_if_undirected(adjacency: sparse.csr_array) -> sparse.csr_array:
    """`adjacency` itself if an edge lacks its reverse, and otherwise the empty matrix."""
    is_edge = np.ones(adjacency.nnz, bool), adjacency.indices, adjacency.indptr
    transpose = sparse.csr_array(is_edge, adjacency.shape).tocsc()
    is_undirected = np.array_equal(adjacency.indptr, transpose.indptr) and np.array_equal(
        adjacency.indices, transpose.indices
    )
    return make_empty_matrix() if is_undirected else adjacency


def as_csr(matrix: Any, dtype: DTypeLike = np.float32) -> sparse.csr_array:
    """The canonical sparse format: sorted rows, no stored zeros, and int32 indices if they fit."""
    result = sparse.csr_array(matrix, dtype=dtype)
    result.sum_duplicates()
    result.eliminate_zeros()
    if max(result.nnz, *result.shape) < 2**31:
        result.indices, result.indptr = sparse.safely_cast_index_arrays(result, np.int32)
    return result


def to_compact(matrix: Any) -> Matrix:
    """Features in the format that multiplies faster: sparse if they are wide and mostly zero."""
    row_count, column_count = matrix.shape
    entry_count = matrix.nnz if sparse.issparse(matrix) else np.count_nonzero(matrix)
    if column_count >= MIN_SPARSE_COLUMN_COUNT and entry_count < 0.4 * row_count * column_count:
        return as_csr(matrix)
    return to_dense(matrix)


def concatenate_columns(blocks: list[Matrix]) -> Matrix:
    """Blocks of columns as one compact matrix."""
    blocks = [block for block in blocks if block.shape[1]] or blocks[:1]
    if len(blocks) == 1:
        return to_compact(blocks[0])
    groups = groupby(blocks, sparse.issparse)
    blocks = [
        block
        for is_sparse, group in groups
        for block in (group if is_sparse else [np.hstack([*group])])
    ]
    if sum(block.shape[1] for block in blocks) < MIN_SPARSE_COLUMN_COUNT or len(blocks) == 1:
        return to_compact(np.hstack([to_dense(block) for block in blocks]))
    return to_compact(sparse.hstack([as_csr(block) for block in blocks], "csr"))


def to_dense(matrix: Any) -> np.ndarray:
    return np.ascontiguousarray(matrix.toarray() if sparse.issparse(matrix) else matrix, np.float32)


def remove_self_loops(adjacency: sparse.csr_array) -> sparse.csr_array:
    loops = adjacency.diagonal()
    return as_csr(adjacency - sparse.diags_array(loops)) if loops.any() else adjacency


def to_simple_graph(adjacency: sparse.csr_array) -> sparse.csr_array:
    """The graph without direction, weights or loops."""
    is_edge = remove_self_loops(adjacency).astype(bool)
    return as_csr(is_edge + is_edge.T)


def count_bytes(matrix: Matrix) -> int:
    return matrix.nbytes if isinstance(matrix, np.ndarray) else 8 * matrix.nnz


def pack_matrix(matrix: Matrix) -> dict[str, Any]:
    """The arrays and metadata that `unpack_matrix` restores `matrix` from."""
    if isinstance(matrix, np.ndarray):
        return {"dense": matrix}
    arrays = {name: getattr(matrix, name) for name in ("data", "indices", "indptr")}
    return arrays | {"shape": [int(size) for size in matrix.shape]}


def unpack_matrix(content: dict[str, Any]) -> Matrix:
    if "dense" in content:
        return content["dense"]
    arrays = content["data"], content["indices"], content["indptr"]
    return sparse.csr_array(arrays, shape=tuple(content["shape"]))
