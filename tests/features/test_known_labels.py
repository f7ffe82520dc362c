from dataclasses import replace

import numpy as np
import pytest
from numpy.linalg import matrix_power
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfTransformer

from nodewise.data.labels import NO_GROUP, Labels
from nodewise.features import class_evidence
from nodewise.features import known_labels as module
from nodewise.features.edge_kinds import build_edge_matrix
from nodewise.features.engineering import apply_engineered_features, fit_engineered_features
from nodewise.features.known_labels import LabelPropagator, assign_buckets, split_label_features
from tests.helpers import make_multigraph_dataset, prepare_data, remove_edges

WORDS = (np.random.default_rng(0).random((60, 300)) < 0.05).astype(np.float32)
DATASET, FEATURES = prepare_data(
    make_multigraph_dataset().replace_graph(vectors=sparse.csr_array(WORDS))
).with_engineered()
GRAPH, ENGINEERED = DATASET.graph, FEATURES.engineered
KNOWN_NODES = np.arange(0, len(GRAPH), 2)


def compute_dense_evidence(counts, one_hot):
    rows = TfidfTransformer().fit_transform(counts).toarray()
    prior = (one_hot.sum(0) + 0.1) / (one_hot.sum(0) + 0.1).sum()
    smoothed = rows.T @ one_hot + class_evidence.PRIOR_NODE_COUNT * rows[rows > 0].mean() * prior
    posteriors = smoothed / smoothed.sum(1, keepdims=True)
    temperature = class_evidence.TEMPERATURE * np.sqrt((rows > 0).sum(1).mean())
    return rows @ np.log(posteriors / prior) / temperature


def compute_dense_features(labels, class_count, is_deep):
    one_hot = np.zeros((len(GRAPH), class_count))
    one_hot[labels.node_indices, labels.values] = 1
    density = len(labels) / len(GRAPH)
    simple, *others = (
        build_edge_matrix(GRAPH, kind).toarray().astype(float) for kind in ENGINEERED.edge_kinds
    )
    degrees = simple.sum(1).clip(1)
    a_hat = simple / np.sqrt(np.outer(degrees, degrees))
    hops = range(module.DIFFUSION_HOP_COUNT)
    diffusion = sum(module.DIFFUSION_DECAY**k * matrix_power(a_hat, k + 1) for k in hops)
    operators = [
        (simple, module.SMOOTHING, 1),
        *((a, module.SMOOTHING, module.SECONDARY_KIND_SCALE) for a in others),
        *(
            (a, module.FAR_SMOOTHING * density, 1)
            for a in [a_hat @ a_hat, diffusion][: 1 + is_deep]
        ),
    ]
    log_totals, shares = [], []
    for operator, smoothing, scale in operators:
        totals = operator @ one_hot
        smoothed = totals + smoothing / class_count
        log_totals.insert(0, scale * np.log1p(totals.sum(1) / density))
        shares.append(scale * (smoothed / smoothed.sum(1, keepdims=True) - 1 / class_count))
    for counts in (simple, WORDS) * is_deep:
        evidence = compute_dense_evidence(counts, one_hot)
        shares += [softmax(each, axis=1) - 1 / class_count for each in (evidence, a_hat @ evidence)]
    blocks = [module.SHARE_SCALE * block[:, int(class_count == 2) :] for block in shares]
    return np.column_stack([*log_totals, *blocks])


@pytest.mark.parametrize("is_deep", [True, False])
@pytest.mark.parametrize("class_count", [2, 4])
def test_features_equal_a_dense_formula_without_the_own_bucket(class_count, is_deep, monkeypatch):
    assert len(ENGINEERED.edge_kinds) == 5
    if not is_deep:
        monkeypatch.setattr(module, "MAX_DIFFUSION_WORK", 0)
    labels = Labels(KNOWN_NODES, np.random.default_rng(0).integers(class_count, size=30))
    propagator = LabelPropagator(GRAPH, ENGINEERED, class_count)
    expected = compute_dense_features(labels, class_count, is_deep)
    buckets = assign_buckets(labels, propagator.bucket_count)
    for bucket in set(buckets):
        nodes, visible = KNOWN_NODES[buckets == bucket], labels.select(buckets != bucket)
        expected[nodes] = compute_dense_features(visible, class_count, is_deep)[nodes]
    np.testing.assert_allclose(propagator.get_features(labels), expected, atol=2e-5)


@pytest.mark.parametrize("class_count", [2, 4])
def test_split_features_are_the_count_and_the_shares_of_labelled_neighbors(class_count):
    labels = Labels(KNOWN_NODES, KNOWN_NODES // 2 % class_count)
    propagator = LabelPropagator(GRAPH, ENGINEERED, class_count)
    rows = propagator.get_features(labels)[KNOWN_NODES + 1]
    log_counts, shares = split_label_features(rows, propagator.share_block_count, class_count)
    neighbors = build_edge_matrix(GRAPH, "undirected")[KNOWN_NODES + 1][:, KNOWN_NODES]
    counts = neighbors @ np.eye(class_count)[labels.values]
    np.testing.assert_allclose(np.expm1(log_counts) / 2, counts.sum(1), atol=1e-5)
    counts += module.SMOOTHING / class_count
    np.testing.assert_allclose(shares[:, 0], counts / counts.sum(1, keepdims=True), atol=1e-6)
    np.testing.assert_allclose(shares.sum(2), 1, atol=1e-6)


def test_graph_on_the_other_side_of_a_work_limit_gets_the_training_width(monkeypatch):
    work = 3 * ENGINEERED.product_sizes[0] * module.DIFFUSION_HOP_COUNT * module.MIN_BUCKET_COUNT
    monkeypatch.setattr(module, "MAX_DIFFUSION_WORK", work - 1)
    state, graph = fit_engineered_features(GRAPH, FEATURES.columns)[1], remove_edges(DATASET).graph
    other = apply_engineered_features(graph, FEATURES.columns, state, np.arange(len(graph)))
    labels = Labels(KNOWN_NODES, KNOWN_NODES % 3)
    expected = LabelPropagator(GRAPH, ENGINEERED, 3).get_features(labels)
    assert LabelPropagator(graph, other, 3).get_features(labels).shape == expected.shape


def test_cached_features_follow_the_nodes_values_and_groups():
    labels = Labels(KNOWN_NODES, KNOWN_NODES % 3)
    shared = LabelPropagator(GRAPH, ENGINEERED, 3)
    for changes in (
        {"values": KNOWN_NODES % 2},
        {"node_indices": KNOWN_NODES + 1},
        {"groups": KNOWN_NODES // 8},
    ):
        shared.get_features(labels)
        changed = replace(labels, **changes)
        expected = LabelPropagator(GRAPH, ENGINEERED, 3).get_features(changed)
        assert np.array_equal(shared.get_features(changed), expected)


@pytest.mark.parametrize("step", [1, 3, 10, 1024])
def test_buckets_are_balanced_for_regular_node_indices(step):
    labels = Labels(np.arange(3000) * step, np.zeros(3000, int), np.full(3000, NO_GROUP))
    # A binomial count has mean 300 and standard deviation 16.
    assert abs(np.bincount(assign_buckets(labels, 10), minlength=10) - 300).max() < 65


def test_signs_of_sparse_features_are_evidence():
    signs = np.where(np.arange(60) % 3, 1, -1).astype(np.float32)[:, None]
    raw_dataset = make_multigraph_dataset().replace_graph(vectors=sparse.csr_array(WORDS * signs))
    dataset, features = prepare_data(raw_dataset).with_engineered()
    labels = Labels(KNOWN_NODES, (KNOWN_NODES % 3 > 0).astype(int))
    rows = LabelPropagator(dataset.graph, features.engineered, 2).get_features(labels)
    assert np.isfinite(rows).all()
    assert np.array_equal(np.sign(rows[1::2, -2]), signs[1::2, 0])
