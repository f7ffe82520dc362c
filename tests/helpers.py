import json
import re
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, Dataset
from nodewise.data.features import Features
from nodewise.estimators.fitting import FitInputs
from nodewise.features.engineering import fit_engineered_features
from nodewise.io.arrays import build_numbered_dataset
from nodewise.io.edge_matrices import build_edge_matrices
from nodewise.pipeline.featurize import featurize_graph
from nodewise.pipeline.preprocess import preprocess_dataset
from nodewise.tasks.classification.metrics import compute_accuracy
from nodewise.tasks.regression import Regression

HAS_GENSIM = find_spec("gensim") is not None
requires_gensim = pytest.mark.skipif(not HAS_GENSIM, reason="gensim is not installed")


def make_planted_dataset(
    node_count=150,
    class_count=3,
    mean_degree=8,
    homophily=0.9,
    signal=1.0,
    feature_count=12,
    seed=0,
):
    """A raw planted-partition data set.

    `homophily` is the share of edges that are drawn within a class, and `signal` is the shift of
    each class's feature, in standard deviations.
    """
    generator = np.random.default_rng(seed)
    labels = np.arange(node_count) % class_count
    edge_count = node_count * mean_degree // 2
    sources, random_targets = generator.integers(node_count, size=(2, edge_count))
    same_class_targets = random_targets - labels[random_targets] + labels[sources]
    targets = np.where(generator.random(edge_count) < homophily, same_class_targets, random_targets)
    noise = generator.normal(size=(node_count, feature_count))
    features = signal * np.eye(class_count, feature_count)[labels] + noise
    return build_numbered_dataset(features, labels, np.stack([sources, targets]))


def make_numeric_dataset(node_count=150, seed=0, is_skewed=False):
    """A raw data set whose label is a sum of two columns, a wave along a ring graph, and noise.

    The label is about 50,000. With `is_skewed`, it is the exponential of that sum.
    """
    generator, nodes = np.random.default_rng(seed), np.arange(node_count)
    edges = np.hstack([[nodes, (nodes + step) % node_count] for step in (1, 2, 3)])
    features = generator.normal(size=(node_count, 4))
    wave = np.sin(2 * np.pi * nodes / 50) * 2**0.5
    features[:, 2] += wave  # for the estimators that see only smoothed columns
    scores = features[:, :2] @ [0.8, 0.6] + wave + 0.3 * generator.normal(size=node_count)
    dataset = build_numbered_dataset(features, nodes % 2, edges)
    return replace_with_numbers(dataset, 5e4 * (np.exp(scores) if is_skewed else 1 + scores / 10))


def replace_with_numbers(dataset, labels):
    return replace(dataset, task=Regression(("price",)), labels=np.asarray(labels, float))


def make_irregular_dataset(seed, node_count=60, is_sparse=False):
    """A raw data set, its edges and their weights: directed, with self loops and isolated nodes."""
    generator = np.random.default_rng(seed)
    edges = generator.integers(node_count - 5, size=(2, 70))
    edges[1, :6] = edges[0, :6]
    edges = np.unique(edges, axis=1)
    features = generator.normal(size=(node_count, 80 if is_sparse else 7))
    if is_sparse:
        features = sparse.csr_array(features * (generator.random(features.shape) < 0.1))
    weights = generator.uniform(0.2, 3, edges.shape[1]).astype(np.float32)
    dataset = build_numbered_dataset(features, np.arange(node_count) % 3, edges, weights=weights)
    return dataset, edges, weights


def make_multigraph_dataset(seed=0, node_count=60):
    """A raw data set with every edge kind, self loops and isolated nodes."""
    generator = np.random.default_rng(seed)
    edges = generator.integers(node_count - 5, size=(2, 3 * node_count))
    edges[1, :6] = edges[0, :6]
    edges = np.hstack([edges, edges[:, -20:]])
    features, weights = (
        generator.normal(size=(node_count, 5)),
        generator.uniform(0.2, 3, len(edges.T)),
    )
    return build_numbered_dataset(features, np.arange(node_count) % 3, edges, weights=weights)


class PreparedData(NamedTuple):
    """The first two arguments of `train_model` and of the tuning functions."""

    dataset: Dataset
    features: Features

    @property
    def fit_inputs(self):
        return FitInputs.from_dataset(*self)

    def with_engineered(self):
        """A copy with `Features.engineered`, which the ensemble's members read."""
        engineered, _ = fit_engineered_features(self.dataset.graph, self.features.columns)
        return self._replace(features=replace(self.features, engineered=engineered))

    def with_mock_walks(self):
        """A copy whose walk features are a random projection of the edges, which needs no gensim.

        Like real ones, they depend on the edges, and are incomparable between graphs.
        """
        projection = np.random.default_rng(0).normal(size=(len(self.dataset), 8)).astype(np.float32)
        walks = self.features.normalized_adjacency @ projection
        return self._replace(features=replace(self.features, walks=walks))


def prepare_data(dataset, params=None):
    """The results of the stages preprocess and featurize, without walks and engineered features."""
    params = params or Params()
    dataset, columns = preprocess_dataset(dataset, params.preprocess, params.split)
    return PreparedData(dataset, featurize_graph(dataset.graph, columns, params.preprocess))


def prepare_dataset(dataset, params=None):
    params = params or Params()
    return preprocess_dataset(dataset, params.preprocess, params.split).dataset


def change_test_labels(dataset):
    """Shift each test label of the primary split to the next class."""
    labels, test_nodes = dataset.labels.copy(), dataset.get_nodes(TEST, PRIMARY_SPLIT)
    labels[test_nodes] = (labels[test_nodes] + 1) % dataset.task.output_width
    return replace(dataset, labels=labels)


def remove_edges(raw_dataset):
    no_indices = np.zeros(0, int)
    matrices = build_edge_matrices(no_indices, no_indices, len(raw_dataset))
    return raw_dataset.replace_graph(**matrices._asdict())


def compute_test_accuracy(dataset, outputs):
    labels = dataset.get_labels(TEST, PRIMARY_SPLIT)
    return compute_accuracy(labels.values, outputs[labels.node_indices])


def assert_stored_predictions(table, path, tolerance=2e-4):
    """The data frame `table` equals the CSV file at `path`, where a blank cell equals a null."""
    frames = (
        frame.astype(object).fillna("").infer_objects() for frame in (table, pd.read_csv(path))
    )
    pd.testing.assert_frame_equal(*frames, atol=tolerance)


def read_project_json(project, file="metrics/summary.json"):
    return json.loads((project.path / file).read_text())


def list_stages_run(output):
    return set(re.findall(r"Running stage '(.+?)'", output))
