import networkx as nx
import numpy as np
import pytest
from scipy import linalg

from nodewise.data.matrices import as_csr, to_simple_graph
from nodewise.features import positions as positions_module
from nodewise.features.positions import compute_positions, extend_positions


@pytest.mark.parametrize("is_dense_solver", [True, False])
def test_positions_equal_a_dense_eigendecomposition(is_dense_solver, monkeypatch):
    monkeypatch.setattr(positions_module, "MAX_DENSE_NODE_COUNT", 1000 * is_dense_solver)
    monkeypatch.setattr(positions_module, "MAX_DIMENSION_COUNT", 4)
    # Two communities and a bipartite pair give four leading eigenvalues, of which one is negative.
    probabilities = 0.01 + linalg.block_diag(0.6, 0.4, [[0, 0.5], [0.5, 0]])
    network = nx.stochastic_block_model([50] * 4, probabilities.tolist(), seed=0)
    dense = nx.to_numpy_array(network)
    degrees = dense.sum(1) + dense.sum(1).mean()
    values, vectors = linalg.eigh(dense / np.sqrt(np.outer(degrees, degrees)))
    expected = (vectors * values)[:, [0, -3, -2, -1]]
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    actual = compute_positions(as_csr(dense))
    # Inner products do not depend on the signs and the order of the eigenvectors.
    tolerance = 1e-4 if is_dense_solver else 0.02
    np.testing.assert_allclose(actual @ actual.T, expected @ expected.T, atol=tolerance)


@pytest.mark.parametrize(
    "network", [nx.star_graph(600), nx.disjoint_union(nx.path_graph(2), nx.empty_graph(600))]
)
def test_positions_are_deterministic_with_few_distinct_eigenvalues(network):
    adjacency = as_csr(nx.to_scipy_sparse_array(network))
    assert np.array_equal(compute_positions(adjacency), compute_positions(adjacency))


def test_new_nodes_get_the_positions_of_their_neighbors():
    """Nodes 0 and 1 are known, 2 links to both, 3 only to 2, and 4 is isolated."""
    adjacency = np.zeros((5, 5))
    adjacency[2, [0, 1, 3]] = 1
    extended = extend_positions(
        np.eye(2, dtype=np.float32),
        np.array([1, 0, -1, -1, -1]),
        to_simple_graph(as_csr(adjacency)),
    )
    diagonal = [0.5**0.5] * 2
    np.testing.assert_allclose(extended, [[0, 1], [1, 0], diagonal, diagonal, [0, 0]], atol=1e-6)
