"""The accuracy benchmark's cases, label features and statistics."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from benchmarks.accuracy_suite.cases import read_table, write_case
from benchmarks.accuracy_suite.graph_features import build_label_features, build_value_features
from benchmarks.accuracy_suite.report import R2, compute_difference, format_report
from benchmarks.accuracy_suite.results import score_numbers, score_predictions


def make_row(is_correct, seconds=1.0):
    return {
        "is_correct": {str(index): int(value) for index, value in enumerate(is_correct)},
        "accuracy": np.mean(is_correct),
        "seconds": seconds,
        "node_count": 3000,
    }


def test_case_blanks_30_percent_of_the_known_labels(tmp_path):
    nodes = pd.DataFrame({"id": range(30), "label": ["a", "b", None] * 10})
    write_case((nodes, pd.DataFrame({"source": [0], "target": [1]})), 0, tmp_path)
    visible, truth = (
        read_table(tmp_path / name).set_index("id")["label"].dropna()
        for name in ("nodes.csv", "truth.csv")
    )
    assert (len(visible), len(truth)) == (14, 6)
    expected = nodes["label"].dropna().rename(str).to_dict()
    assert visible.to_dict() | truth.to_dict() == expected


def test_label_features_match_dense_formula_and_exclude_own_label():
    random = np.random.default_rng(0)
    upper = np.triu(random.random((30, 30)) < 0.3, 1)
    dense = (upper | upper.T).astype(np.int64)
    one_hot = np.eye(4, 3, dtype=np.int64)[random.integers(4, size=30)]  # row 3 is unlabelled
    actual = build_label_features(sparse.csr_array(dense), one_hot)

    paths = dense / dense.sum(axis=0) @ dense
    np.fill_diagonal(paths, 0)
    for shares, counts in ((actual[:, 1:4], dense @ one_hot), (actual[:, 4:], paths @ one_hot)):
        np.testing.assert_allclose(shares, counts / counts.sum(axis=1, keepdims=True), atol=1e-5)
    for index in range(30):
        changed = one_hot.copy()
        changed[index] = np.roll(changed[index], 1)
        row = build_label_features(sparse.csr_array(dense), changed)[index]
        assert row.tobytes() == actual[index].tobytes()


def test_value_features_are_the_neighbours_mean_score_without_the_own_label():
    dense = np.array([[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1], [0, 0, 1, 0]])
    actual = build_value_features(sparse.csr_array(dense), np.array([10, 30, np.nan, np.nan]))
    np.testing.assert_allclose(actual[:, 1:], [[1, 1], [-1, -1], [0, 0], [0, 0]])


def test_numeric_scores_give_a_report_with_the_r2_difference_and_the_coverage():
    truth = pd.Series({"x": "1", "y": "3"})
    intervals = pd.DataFrame({"lower": [3.5, 0], "upper": [4, 2]}, ["y", "x"])
    rows = {
        "nodewise": score_numbers(truth, pd.Series({"y": "4", "x": "1"}), intervals),
        "lightgbm": score_numbers(truth, pd.Series({"x": 2, "y": 2}), intervals[[]]),
    }
    results = {("toy", 0, key): row | {"seconds": 1, "node_count": 2} for key, row in rows.items()}
    report = format_report(results, ["toy"], R2)
    assert "| 50.0 (1) | 0.0 (1) |  | +50.0 ± 50.0 | lightgbm | 50.0 |" in report


def test_scores_align_nodes_and_classes_by_name():
    truth = pd.Series({"x": "a", "y": "b", "z": "b"})
    probabilities = pd.DataFrame({"b": [0.4, 0.8, 0.1], "a": [0.6, 0.2, 0.9]}, ["z", "y", "x"])
    actual = score_predictions(truth, probabilities.idxmax(axis=1), probabilities)
    assert actual["is_correct"] == {"x": 1, "y": 1, "z": 0}
    assert actual["roc_auc"] == 1
    assert actual["log_loss"] == pytest.approx(-np.log([0.9, 0.8, 0.4]).mean())


@pytest.mark.parametrize("seed_count", [1, 3])
def test_repeating_the_same_nodes_does_not_shrink_the_standard_error(seed_count):
    own, rival = np.random.default_rng(0).integers(2, size=(2, 50))
    runs = {
        "nodewise": dict.fromkeys(range(3), make_row(own)),
        "lightgbm": dict.fromkeys(range(seed_count), make_row(rival)),
    }
    actual = compute_difference(runs, "lightgbm")
    assert actual.value == pytest.approx(100 * (own - rival).mean())
    assert actual.standard_error == pytest.approx(100 * stats.sem(own - rival))


def test_report_compares_with_the_better_rival():
    results = {
        ("toy", 0, "nodewise"): make_row([1, 1, 0, 0], 6.0),
        ("toy", 0, "lightgbm"): make_row([1, 0, 0, 0]),
        ("toy", 0, "autogluon"): make_row([1, 1, 1, 1], 4.0),
    }
    report = format_report(results, ["toy", "absent"])
    assert "| -50.0 ± 28.9 | autogluon | 6.0 | 1.0 | 4.0 |" in report
    assert "below it: toy." in report
    assert "ratio 1.50. Above 2,000 nodes and slower than AutoGluon: toy." in report
