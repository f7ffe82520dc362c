import networkx as nx
import numpy as np
import pytest

from nodewise.data.matrices import as_csr
from nodewise.features import roles

GRAPHS = {
    "clustered": nx.powerlaw_cluster_graph(60, 3, 0.5, seed=0),
    "with isolated nodes": nx.gnm_random_graph(60, 50, seed=0),
    "equal degrees": nx.complete_graph(7),
    "no edges": nx.empty_graph(4),
}


def to_adjacency(network):
    return as_csr(nx.to_scipy_sparse_array(network).T)


@pytest.mark.parametrize("is_directed", [False, True])
def test_pagerank_equals_networkx_up_to_the_mass_of_dangling_nodes(is_directed, monkeypatch):
    network = nx.gnm_random_graph(60, 130, seed=0, directed=is_directed)
    weights = np.random.default_rng(0).uniform(0.2, 3, 130)
    nx.set_edge_attributes(network, dict(zip(network.edges, weights, strict=True)), "weight")
    expected = list(nx.pagerank(network, roles.DAMPING, max_iter=500, tol=1e-10).values())
    ranks = roles.compute_pagerank(to_adjacency(network))
    np.testing.assert_allclose(ranks / ranks.sum(), expected, rtol=0.05)
    monkeypatch.setattr(roles, "PAGERANK_STEP_COUNT", 100)
    ranks = roles.compute_pagerank(to_adjacency(network))
    np.testing.assert_allclose(ranks / ranks.sum(), expected, rtol=1e-4)


@pytest.mark.parametrize("network", GRAPHS.values(), ids=GRAPHS)
def test_triangle_counts_equal_networkx(network):
    adjacency = to_adjacency(network)
    counts = roles.count_triangles(roles.orient_by_degree(adjacency))
    assert counts.tolist() == list(nx.triangles(network).values())
    assert (adjacency != to_adjacency(network)).nnz == 0


@pytest.mark.parametrize("network", GRAPHS.values(), ids=GRAPHS)
def test_extremes_and_means_equal_a_loop_over_networkx_neighbors(network):
    adjacency = to_adjacency(network)
    values = np.random.default_rng(0).normal(size=(len(network), 3)).astype(np.float32)
    neighbor_values = [values[list(network[node]) or [node]] for node in network]
    expected = [np.r_[rows.min(0), rows.max(0)] for rows in neighbor_values]
    assert np.array_equal(roles.compute_neighbor_extremes(adjacency, values), expected)
    expected = [rows.mean(0) for rows in neighbor_values]
    np.testing.assert_allclose(roles.compute_neighbor_means(adjacency, values), expected, atol=1e-6)


@pytest.mark.parametrize("network", GRAPHS.values(), ids=GRAPHS)
def test_centralities_include_the_core_number_and_triangle_count_of_networkx(network, monkeypatch):
    monkeypatch.setattr(roles, "CORE_STEP_COUNT", 60)
    log_degrees = np.log1p([degree for _, degree in network.degree])
    clustering = np.array(list(nx.clustering(network).values()))
    columns = roles.compute_centralities(
        to_adjacency(network), log_degrees, log_degrees, clustering
    )
    for index, function in ((1, nx.core_number), (4, nx.triangles)):
        np.testing.assert_allclose(np.expm1(columns[:, index]), list(function(network).values()))
