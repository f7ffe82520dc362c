import numpy as np
import pytest
from scipy import sparse

from nodewise.features.compression import compute_components


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(200, 60), (60, 200), (4, 60)])
def test_components_are_the_leading_singular_vectors(shape, convert):
    generator = np.random.default_rng(0)
    left, _, right = np.linalg.svd(generator.normal(size=shape), full_matrices=False)
    rows = (left * 0.8 ** np.arange(len(right))) @ right
    components = compute_components(convert(rows.astype(np.float32)), 4)
    assert np.allclose(abs(right[:4] @ components), np.eye(4), atol=1e-3)
