import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler

from nodewise.data.features import FeatureMatrix
from nodewise.data.matrices import as_csr, to_dense
from nodewise.features.compression import (
    compress_columns,
    fit_compression,
    fit_feature_weights,
    normalize_rows,
)

DENSE_ROWS = np.random.default_rng(0).normal(size=(50, 30)).astype(np.float32)
BINARY_ROWS = as_csr(DENSE_ROWS > 1)


def test_sparse_rows_equal_tf_idf_in_any_unit():
    rows = as_csr(BINARY_ROWS @ sparse.diags_array(np.arange(1.0, 31)))
    actual = normalize_rows(rows, fit_feature_weights(rows))
    expected = TfidfTransformer().fit_transform(BINARY_ROWS)
    np.testing.assert_allclose(actual.toarray(), expected.toarray(), atol=1e-6)


def test_dense_rows_are_standardised_despite_offsets_and_constant_columns():
    rows = DENSE_ROWS + 300
    rows[:, 0] = 50
    expected = StandardScaler().fit_transform(rows.astype(float)) / np.sqrt(30)
    np.testing.assert_allclose(normalize_rows(rows, fit_feature_weights(rows)), expected, atol=1e-4)


@pytest.mark.parametrize("convert", [as_csr, to_dense])
def test_compression_is_independent_of_the_format_of_later_rows(convert):
    state = fit_compression(FeatureMatrix(convert(BINARY_ROWS)), 10)
    np.testing.assert_allclose(
        compress_columns(BINARY_ROWS, state)[0],
        compress_columns(BINARY_ROWS.toarray(), state)[0],
        atol=1e-6,
    )


def test_narrow_columns_are_kept_and_a_wide_one_of_low_rank_keeps_its_geometry():
    wide = DENSE_ROWS[:, :4] @ DENSE_ROWS[:4]
    columns = FeatureMatrix.from_blocks({"wide": wide, "narrow": DENSE_ROWS[:, -2:]})
    compressed, _ = compress_columns(columns.values, fit_compression(columns, 10))
    assert compressed.shape[1] <= 10
    assert np.array_equal(compressed[:, :2], DENSE_ROWS[:, -2:])
    scores, expected = compressed[:, 2:], StandardScaler().fit_transform(wide) / np.sqrt(30)
    np.testing.assert_allclose(scores @ scores.T, expected @ expected.T, atol=1e-4)
