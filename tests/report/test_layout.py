import networkx as nx
import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

from nodewise.report.figures.layout import compute_spring_layout


def test_distances_follow_path_lengths_as_in_networkx():
    graph = nx.Graph(nx.karate_club_graph().edges)
    path_lengths = squareform(nx.floyd_warshall_numpy(graph, range(34)))
    positions = nx.spring_layout(graph, iterations=500, seed=0)
    expected, actual = (
        spearmanr(pdist(points), path_lengths).statistic
        for points in (
            [positions[node] for node in range(34)],
            compute_spring_layout(34, np.array(graph.edges), 0),
        )
    )
    assert actual > expected - 0.05


def test_isolated_nodes_are_apart_and_near_the_origin():
    points = compute_spring_layout(50, np.zeros((0, 2), int), 0)
    assert pdist(points).min() > 1
    assert abs(points).max() < 15
