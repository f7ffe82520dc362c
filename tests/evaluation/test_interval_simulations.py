"""The false positive rate and the power of the interval, in seeded simulations with real runs."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, Dataset
from nodewise.data.graph import Graph
from nodewise.data.matrices import as_csr
from nodewise.data.predictions import Predictions
from nodewise.evaluation.intervals import ScoreStatistics, compute_paired_difference
from nodewise.pipeline.train import train_model
from nodewise.tasks.classification.metrics import METRICS, make_class_f1
from tests.helpers import prepare_data

COMPARISON_COUNT = 300


def train_runs(raw_dataset, run_count, seed=0):
    """The prepared data set, and the predictions of the default model."""
    data, params = prepare_data(raw_dataset), Params(runs={"count": run_count, "seed": seed})
    return data.dataset, train_model(*data, params).predictions


def select_runs(method, indices):
    return Predictions("", [method.runs[i] for i in indices], [method.outputs[i] for i in indices])


@pytest.fixture(scope="module")
def cora_runs(load_public_source):
    return train_runs(load_public_source("cora"), 40)


def compute_false_positive_rate(dataset, draw_methods, metric_name):
    differences = (
        compute_paired_difference(dataset, *draw_methods(), METRICS[metric_name])
        for _ in range(COMPARISON_COUNT)
    )
    rate = np.mean([difference.low > 0 or difference.high < 0 for difference in differences])
    print(f"{dataset.name}, {metric_name}: false positive rate {rate:.1%}")
    return rate


@pytest.mark.parametrize(
    ("run_count", "metric_name"), [(10, "accuracy"), (10, "macro_f1"), (3, "accuracy")]
)
def test_false_positive_rate_for_equal_settings(cora_runs, run_count, metric_name):
    (dataset, predictions), generator = cora_runs, np.random.default_rng(0)

    def draw_methods():
        halves = generator.permutation(40)[: 2 * run_count].reshape(2, run_count)
        return (select_runs(predictions, half) for half in halves)

    assert compute_false_positive_rate(dataset, draw_methods, metric_name) <= 0.07


def test_false_positive_rate_on_overlapping_splits(load_public_source):
    dataset, predictions = train_runs(
        load_public_source("texas"), 60
    )  # six seeds for each of ten splits
    generator = np.random.default_rng(0)

    def draw_methods():
        seed_indices = np.array([generator.permutation(6)[:2] for _ in range(10)]).T
        return (select_runs(predictions, 10 * row + np.arange(10)) for row in seed_indices)

    assert compute_false_positive_rate(dataset, draw_methods, "accuracy") <= 0.07


def test_power_for_drop_of_three_points(load_public_source, cora_runs):
    """The worse model lacks a third of the edges. Each comparison draws new seeds and test nodes.

    Nodes are drawn from a population that is reweighted so that the true drop is exactly 0.03.
    """
    (dataset, better), generator = cora_runs, np.random.default_rng(0)
    upper = sparse.triu(dataset.graph.adjacency, format="csr")
    upper.data *= generator.random(upper.nnz) > 1 / 3
    _, worse = train_runs(
        load_public_source("cora").replace_graph(adjacency=as_csr(upper)), 20, seed=100
    )

    test_nodes = dataset.get_nodes(TEST, PRIMARY_SPLIT)
    better_accuracy, worse_accuracy = (
        np.mean([outputs.argmax(1) == dataset.labels for outputs in method.outputs], 0)[test_nodes]
        for method in (better, worse)
    )
    drop = better_accuracy - worse_accuracy
    weights = 1 + (0.03 - drop.mean()) / drop.var() * (drop - drop.mean())
    assert weights.min() > 0
    assert np.average(drop, weights=weights) == pytest.approx(0.03)

    detected_count = 0
    for _ in range(COMPARISON_COUNT):
        nodes = generator.choice(test_nodes, len(test_nodes), p=weights / weights.sum())
        # It has no groups, since each draw is independent.
        sample = Dataset(
            Graph(list(nodes)), dataset.task, dataset.labels[nodes], dataset.splits[:, nodes]
        )
        methods = (select_runs(m, generator.permutation(len(m.runs))[:10]) for m in (worse, better))
        methods = (replace(m, outputs=[outputs[nodes] for outputs in m.outputs]) for m in methods)
        detected_count += compute_paired_difference(sample, *methods, METRICS["accuracy"]).high < 0
    print(f"power {detected_count / COMPARISON_COUNT:.1%}")
    assert detected_count / COMPARISON_COUNT >= 0.8


def test_class_f1_statistics_average_to_macro_f1(cora_runs):
    dataset, predictions = cora_runs[0], select_runs(cora_runs[1], [0, 1])
    actual = ScoreStatistics.average(
        [ScoreStatistics.from_predictions(dataset, predictions, make_class_f1(i)) for i in range(7)]
    )
    expected = ScoreStatistics.from_predictions(dataset, predictions, METRICS["macro_f1"])
    assert np.allclose(actual.scores, expected.scores)
    assert np.allclose(actual.influence, expected.influence)
