"""A seeded stochastic block model, generated in time linear in the edge count."""

import numpy as np

from nodewise.config.data import Synthetic
from nodewise.data.dataset import Dataset
from nodewise.io.arrays import build_numbered_dataset


def generate_block_model(settings: Synthetic) -> Dataset:
    """Node i has class i modulo the class count. Each edge has a uniformly random source."""
    node_count, class_count = settings.nodes, settings.classes
    generator = np.random.default_rng(settings.seed)
    labels = np.arange(node_count, dtype=np.int32) % class_count
    # Features are drawn before edges, so that they do not depend on `homophily`.
    centroids = generator.standard_normal((class_count, settings.features), np.float32)
    centroids *= settings.signal / np.linalg.norm(centroids, axis=1, keepdims=True)
    features = generator.standard_normal((node_count, settings.features), np.float32)
    for label, centroid in enumerate(centroids):
        features[label::class_count] += centroid

    edge_count = round(node_count * settings.degree / 2)
    sources = generator.integers(node_count, size=edge_count, dtype=np.int32)
    class_offsets = generator.integers(1, class_count, edge_count, np.int32)
    class_offsets *= generator.random(edge_count, np.float32) >= settings.homophily
    targets = (sources + class_offsets) % class_count  # the first node of each target class
    class_sizes = (node_count - 1 - targets) // class_count + 1
    targets += class_count * generator.integers(class_sizes, dtype=np.int32)
    # An edge's direction and repeats are side effects of sampling, and not part of the model.
    return build_numbered_dataset(features, labels, (sources, targets), with_edge_details=False)
