"""Encoded columns as a few dense features, for trees and for means over neighbours."""

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from nodewise.data.features import FeatureMatrix
from nodewise.data.matrices import Matrix, as_csr, make_empty_matrix, to_dense

COMPONENT_COUNT = 64
OVERSAMPLE_COUNT, POWER_ITERATION_COUNT = 10, 3
MAX_SAMPLE_ROW_COUNT = 20_000


def fit_compression(columns: FeatureMatrix, max_width: int) -> dict[str, np.ndarray]:
    """The state for `compress_columns`, whose result has at most `max_width` features.

    The narrowest source columns are kept as they are. The others share a truncated SVD.
    """
    widths = np.array(list(columns.column_widths.values()) or [columns.width])
    reserved_width = min(COMPONENT_COUNT, max_width // 2) if columns.width > max_width else 0
    order = np.argsort(widths, kind="stable")
    is_kept_column = np.zeros(len(widths), bool)
    is_kept_column[order] = widths[order].cumsum() <= max_width - reserved_width
    is_kept = np.repeat(is_kept_column, widths)
    if is_kept.all():
        return {"is_kept": is_kept}

    step = -(-columns.values.shape[0] // MAX_SAMPLE_ROW_COUNT)
    rows = columns.values[::step][:, np.flatnonzero(~is_kept)]
    feature_weights = fit_feature_weights(rows)
    rows = normalize_rows(rows, feature_weights)
    free_width = max_width - int(is_kept.sum())
    components = compute_components(rows, min(COMPONENT_COUNT, free_width, *rows.shape))
    return {"is_kept": is_kept, "feature_weights": feature_weights, "components": components}


def compute_components(rows: Matrix, count: int) -> np.ndarray:
    """The `count` leading right singular vectors, as columns. Halko et al. (2011), algorithm 4.4.

    Importing scikit-learn's `randomized_svd` takes longer than this computation.
    """
    from scipy import linalg

    shape = rows.shape[1], min(count + OVERSAMPLE_COUNT, *rows.shape)
    basis = np.random.default_rng(0).normal(size=shape).astype(rows.dtype)
    with threadpool_limits(1):  # an outer limit misses the BLAS that SciPy has just loaded
        for matrix in (rows, rows.T) * POWER_ITERATION_COUNT:
            basis = linalg.lu(matrix @ basis, permute_l=True)[0]
        basis = linalg.qr(rows @ basis, mode="economic")[0]
        return linalg.svd(rows.T @ basis, full_matrices=False)[0][:, :count]


def compress_columns(
    values: Matrix, state: dict[str, np.ndarray]
) -> tuple[np.ndarray, sparse.csr_array]:
    """The dense features, and the weighted rows that the SVD compressed, if those are sparse."""
    if (is_kept := state["is_kept"]).all():
        return to_dense(values), make_empty_matrix()
    wide = values[:, np.flatnonzero(~is_kept)] if is_kept.any() else values
    wide = normalize_rows(wide, state["feature_weights"])
    dense = np.hstack([to_dense(values[:, np.flatnonzero(is_kept)]), wide @ state["components"]])
    return dense, make_empty_matrix() if isinstance(wide, np.ndarray) else _split_signs(wide)


def _split_signs(rows: sparse.csr_array) -> sparse.csr_array:
    """Non-negative rows, like counts: a feature's negative values become a further feature."""
    if rows.data.min(initial=0) >= 0:
        return rows
    return as_csr(sparse.hstack([rows.maximum(0), (-rows).maximum(0)], "csr"))


def fit_feature_weights(rows: Matrix) -> np.ndarray:
    """A factor for each feature: for sparse ones the inverse document frequency, as in TF-IDF.

    Dense `rows` are standardised instead, and their result has two rows: factors and means.
    """
    if not rows.shape[1]:
        return np.zeros(0, np.float32)
    if isinstance(rows, np.ndarray):
        deviations = rows.std(0)
        factors = np.divide(1, deviations, where=deviations > 0, out=0 * deviations)
        return np.stack([factors, rows.mean(0, float)]).astype(np.float32)
    frequencies = np.bincount(rows.indices, minlength=rows.shape[1])
    magnitudes = np.bincount(rows.indices, abs(rows.data), rows.shape[1])
    idf = np.log((1 + rows.shape[0]) / (1 + frequencies)) + 1
    # Dividing by the mean value removes a feature's unit, and any IDF that it already has.
    return np.divide(idf * frequencies, magnitudes, where=magnitudes > 0, out=0 * idf).astype("f4")


def normalize_rows(rows: Matrix, feature_weights: np.ndarray) -> Matrix:
    """The weighted rows. Sparse ones get unit length, and dense ones a typical length of 1.

    The format of the fitted rows decides, since another graph's `rows` may have the other format.
    """
    if feature_weights.ndim == 2:
        factors, means = feature_weights
        centred = to_dense(rows) - means
        centred *= factors / np.float32(np.sqrt(rows.shape[1]))
        return centred
    weighted = sparse.csr_array(rows) @ sparse.diags_array(feature_weights)
    norms = np.sqrt((weighted * weighted).sum(1))
    return as_csr(sparse.diags_array(1 / np.maximum(norms, 1e-12)) @ weighted)
