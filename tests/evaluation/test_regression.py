"""The audit, the summary and the diff for a numeric label."""

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, TRAIN
from nodewise.data.matrices import to_simple_graph
from nodewise.evaluation.audit import audit_data
from nodewise.evaluation.diff.changes import find_changes
from nodewise.evaluation.diff.markdown import format_markdown
from nodewise.evaluation.regression.data_audit import compute_neighbor_correlation
from nodewise.report.figures import predicted
from tests.evaluation.helpers import (
    evaluate_predictions,
    make_empty_history,
    make_revision,
    repeat_on_splits,
    write_results,
)
from tests.helpers import make_numeric_dataset, prepare_data, prepare_dataset
from tests.tables import format_csv, read_tables

DATASET = prepare_dataset(make_numeric_dataset(600))


def make_noisy_predictions(noise):
    """`noise` is in standard deviations of the label."""
    errors = np.random.default_rng(1).normal(0, noise * DATASET.labels.std(), len(DATASET))
    return repeat_on_splits(DATASET, "gcn", (DATASET.labels + errors)[:, None])


def audit_table(directory, labels, **columns):
    """The prepared data set, and the findings by kind. NaN is written as a blank."""
    cells = np.where(np.isnan(values := np.c_[labels, *columns.values()]), "", values.astype(str))
    rows = ([f"n{index}", *row] for index, row in enumerate(cells))
    raw = read_tables(directory, format_csv([["id", "label", *columns], *rows]), None)
    dataset, features = prepare_data(raw)
    simple_graph = to_simple_graph(dataset.graph.adjacency)
    findings = audit_data(dataset, simple_graph, raw.graph.columns, features.columns)
    return dataset, [(finding["kind"], finding["message"]) for finding in findings]


def test_each_decile_of_the_label_has_its_share_of_test_nodes():
    is_test = DATASET.splits[PRIMARY_SPLIT, np.argsort(DATASET.labels)] == TEST
    assert np.allclose(is_test.reshape(10, -1).mean(1), 0.3, atol=0.02)
    assert len(DATASET.get_nodes(TRAIN, PRIMARY_SPLIT)) == pytest.approx(0.56 * 600, abs=5)


def test_neighbor_correlation_equals_networkx():
    labels = np.where(np.arange(600) % 7, DATASET.labels, np.nan)[:100]
    simple_graph = to_simple_graph(DATASET.graph.adjacency[:100, :100])
    network = nx.Graph(simple_graph).subgraph(np.flatnonzero(~np.isnan(labels)))
    nx.set_node_attributes(network, dict(enumerate(labels)), "label")
    expected = nx.numeric_assortativity_coefficient(network, "label")
    assert compute_neighbor_correlation(simple_graph, labels) == pytest.approx(expected)


def test_monotonic_copy_is_reported_and_a_column_that_unlabelled_nodes_lack_is_left_out(tmp_path):
    scores, noise = np.random.default_rng(0).normal(size=(2, 300))
    labels = np.r_[np.exp(scores[:290]), np.full(10, np.nan)]
    dataset, findings = audit_table(
        tmp_path, labels, logarithm=scores, tax=labels * np.exp(noise / 4), size=scores + noise
    )
    assert list(dataset.schema["columns"]) == ["logarithm", "size"]
    leaks = [message for kind, message in findings if kind == "leak"]
    assert [message.split("'")[1] for message in leaks] == ["tax", "logarithm"]


@pytest.mark.parametrize("outlier", [0, 500])
def test_labels_that_dominate_the_variance_are_reported(tmp_path, outlier):
    labels = np.random.default_rng(0).normal(size=400) + outlier * (np.arange(400) < 3)
    assert ("outliers" in dict(audit_table(tmp_path, labels)[1])) == bool(outlier)


@pytest.mark.parametrize("noise", [0.3, 1.0])
def test_summary_equals_scikit_learn_and_flags_predictions_no_better_than_the_mean(noise):
    model = make_noisy_predictions(noise)
    evaluation = evaluate_predictions(DATASET, [model])
    test = DATASET.get_labels(TEST, PRIMARY_SPLIT)
    arguments = test.values, model.outputs[0][test.node_indices]
    scores = evaluation.summary["ensemble"]
    assert scores["r2"] == pytest.approx(r2_score(*arguments), abs=1e-5)
    assert scores["mae"] == pytest.approx(mean_absolute_error(*arguments), rel=1e-5)
    assert scores["interval"]["low"] < scores["r2"] < scores["interval"]["high"]
    messages = [each["message"] for each in evaluation.findings if each["kind"] == "majority"]
    assert ["the mean label" in message for message in messages] == [True] * (noise == 1)


def test_diff_treats_a_larger_error_as_worse():
    before, after = (make_revision(DATASET, make_noisy_predictions(each)) for each in (0.3, 0.6))
    changes = find_changes(before, after)
    assert changes.is_regression
    assert all(each.difference.is_worse for each in changes.scores["ensemble"].values())
    assert changes.scores["ensemble"]["mae"].difference.mean > 0
    assert "600 of 600 predictions changed. The mean absolute" in format_markdown(changes)
    assert not find_changes(before, before).is_regression


def test_figures_of_a_skewed_label_have_plain_logarithmic_ticks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset = prepare_dataset(make_numeric_dataset(300, is_skewed=True))
    model = repeat_on_splits(dataset, "gcn", 1.1 * dataset.labels[:, None])
    results = write_results(dataset, [model], make_empty_history(dataset), Params())
    test_labels = dataset.get_labels(TEST, PRIMARY_SPLIT).values
    axes = predicted.draw_figure(results).axes[0]
    points = np.vstack([collection.get_offsets() for collection in axes.collections])
    assert np.allclose(np.sort(points, axis=0), np.sort(test_labels)[:, None] * [1, 1.1])
    assert axes.get_xscale() == "log"
    assert axes.xaxis.get_major_formatter()(1e5) == "100,000"
