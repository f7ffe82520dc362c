import statistics

import numpy as np
import pytest

from nodewise.config.preprocess import Preprocess
from nodewise.config.schema import Params
from nodewise.data.matrices import build_adjacency, to_dense
from nodewise.features.adjacency import clean_adjacency, normalize_adjacency
from tests.helpers import make_irregular_dataset, prepare_data


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("edge_weights", [True, False])
@pytest.mark.parametrize("self_loops", [True, False])
@pytest.mark.parametrize("normalization", ["symmetric", "row", "none"])
def test_adjacency_equals_the_dense_formula(symmetric, edge_weights, self_loops, normalization):
    settings = dict(locals())
    dataset, edges, weights = make_irregular_dataset(3)
    adjacency = np.zeros((60, 60))
    adjacency[edges[1], edges[0]] = weights if edge_weights else 1
    adjacency = np.maximum(adjacency, adjacency.T) if symmetric else adjacency
    adjacency /= statistics.median_low(adjacency[(adjacency > 0) & ~np.eye(60, dtype=bool)])
    adjacency += np.diag(adjacency.diagonal() == 0) * self_loops
    inverse = np.linalg.pinv(np.diag(adjacency.sum(1)))
    expected = {
        "symmetric": inverse**0.5 @ adjacency @ inverse**0.5,
        "row": inverse @ adjacency,
        "none": adjacency,
    }
    actual = prepare_data(
        dataset, Params(preprocess=settings)
    ).features.normalized_adjacency.toarray()
    assert np.allclose(actual, expected[normalization], atol=1e-6)


def test_duplicate_edge_counts_once_with_maximum_weight():
    sources, targets = np.array([0, 0, 1, 2]), np.array([1, 1, 2, 0])
    weighted = build_adjacency(sources, targets, 3, np.array([2.0, 5.0, 0.0, 1.0]))
    assert weighted.toarray().tolist() == [[0, 0, 1], [5, 0, 0], [0, 0, 0]]
    assert weighted.nnz == 2
    assert build_adjacency(sources, targets, 3).data.tolist() == [1, 1, 1]


@pytest.mark.parametrize("seed", range(20))
def test_normalized_adjacency_is_symmetric_with_spectral_radius_one(seed):
    generator = np.random.default_rng(seed)
    node_count, edge_count = generator.integers(2, 25), generator.integers(60)
    endpoints, weights = (
        generator.integers(node_count, size=(2, edge_count)),
        generator.lognormal(0, 3, edge_count),
    )
    order = generator.permutation(edge_count)
    first, second = (
        to_dense(
            normalize_adjacency(
                clean_adjacency(build_adjacency(*e, node_count, w), Preprocess()), "symmetric", True
            )
        )
        for e, w in ((endpoints, weights), (endpoints[::-1, order], weights[order]))
    )
    assert np.array_equal(first, second)
    assert np.allclose(first, first.T)
    spectrum = np.linalg.eigvalsh(first)
    assert spectrum[-1] == pytest.approx(1, abs=1e-5)
    assert spectrum[0] > -1 - 1e-5
