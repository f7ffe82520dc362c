import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import StandardScaler, normalize

from nodewise.data.matrices import as_csr, to_dense
from nodewise.features.scaling import FeatureScaler


@pytest.mark.parametrize("convert", [to_dense, as_csr])
def test_scaling_equals_scikit_learn(convert):
    values = sparse.random_array((40, 9), density=0.2, rng=0).toarray()
    values[3], values[:, 4] = 0, 0
    expected_by_kind = {
        "row_sum": normalize(values, "l1"),
        "standard": StandardScaler(with_mean=convert is to_dense).fit_transform(values),
    }
    for kind, expected in expected_by_kind.items():
        scaled = FeatureScaler.fit(convert(values), kind)(convert(values))
        assert np.allclose(to_dense(scaled), expected, atol=1e-5)
