import networkx as nx
import numpy as np
import pytest

from nodewise.config.data import Synthetic
from nodewise.io.synthetic import generate_block_model


@pytest.mark.parametrize("homophily", [0, 0.3, 1])
def test_block_model_has_the_requested_statistics(homophily):
    settings = Synthetic(nodes=5003, degree=8, classes=5, signal=2, homophily=homophily)
    dataset = generate_block_model(settings)
    adjacency, labels = dataset.graph.adjacency, dataset.labels
    edges = nx.from_scipy_sparse_array(adjacency).edges
    assert 2 * len(edges) / 5003 == pytest.approx(8, rel=0.01)
    is_within_class = [labels[source] == labels[target] for source, target in edges]
    assert np.mean(is_within_class) == pytest.approx(homophily, abs=0.01)
    class_features = dataset.graph.vectors[labels == 3]
    signal, noise = np.linalg.norm(class_features.mean(0)), class_features.std(0).mean()
    assert (signal, noise) == pytest.approx((2, 1), rel=0.05)

    assert (generate_block_model(settings).graph.adjacency != adjacency).nnz == 0
    reseeded = generate_block_model(settings.model_copy(update={"seed": 1}))
    assert (reseeded.graph.adjacency != adjacency).nnz
