from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import precision_recall_fscore_support

from nodewise.data import artifacts
from nodewise.data.dataset import PRIMARY_SPLIT, TEST
from nodewise.evaluation.calibration import fit_calibration
from nodewise.tasks.classification.calibration import compute_calibration_error
from tests.evaluation.helpers import make_predictions
from tests.helpers import make_planted_dataset, prepare_dataset
from tests.tasks.classification.helpers import fit_positive_class


def test_calibration_recovers_temperature_and_label_sets_reach_coverage():
    generator = np.random.default_rng(0)
    logits = generator.normal(size=(30_000, 5)) * 1.5
    labels = (logits + generator.gumbel(size=logits.shape)).argmax(1)
    raw_dataset = make_planted_dataset(30_000, class_count=5, mean_degree=0)
    dataset = prepare_dataset(replace(raw_dataset, labels=labels))
    overconfident, test_nodes = softmax(2 * logits, 1), dataset.get_nodes(TEST, PRIMARY_SPLIT)
    calibration = fit_calibration(dataset, make_predictions("m", overconfident))
    assert calibration.inverse_temperature == pytest.approx(0.5, abs=0.02)
    calibrated = calibration.calibrate(overconfident)
    assert compute_calibration_error(labels, calibrated) < 0.02
    assert compute_calibration_error(labels, overconfident) > 0.15
    for coverage in (0.8, 0.95):
        label_sets = calibration.compute_label_sets(calibrated, coverage)
        is_covered = label_sets[test_nodes, labels[test_nodes]]
        assert is_covered.mean() == pytest.approx(coverage, abs=0.015)


def test_few_validation_nodes_give_low_confidence_and_full_label_sets():
    dataset = prepare_dataset(make_planted_dataset(15))
    probabilities = softmax(2 * np.eye(3)[dataset.labels], 1)
    calibration = fit_calibration(dataset, make_predictions("m", probabilities))
    calibrated = calibration.calibrate(probabilities)
    assert calibrated.max() < 0.9
    assert calibration.compute_label_sets(calibrated, 0.9).all()


@pytest.mark.parametrize("class_count", [2, 4])
def test_threshold_decides_the_predicted_class_and_its_scores(class_count):
    _, calibration, labels, outputs = fit_positive_class(class_count)
    columns = calibration.make_output_columns(outputs, 0.9)
    calibrated = calibration.calibrate(outputs)
    predicted, most_probable = np.array(columns["predicted"], int), outputs.argmax(1)
    is_selected = calibrated[:, 1] >= calibration.threshold
    assert np.array_equal(predicted, np.where(is_selected, 1, most_probable))
    assert (predicted != most_probable).any()
    assert np.allclose(columns["confidence"], calibrated[np.arange(500), predicted], atol=1e-4)
    label_sets = calibration.compute_label_sets(calibrated, 0.5)
    assert label_sets[np.arange(500), [predicted, most_probable]].all()

    scores = calibration.score(labels, outputs, 0.9)
    expected = precision_recall_fscore_support(labels == 1, is_selected, average="binary")
    assert [scores[key] for key in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
    ranked_labels = labels[np.argsort(-calibrated[:, 1])]
    for node_count in (10, 100):
        assert scores[f"precision_at_{node_count}"] == np.mean(ranked_labels[:node_count] == 1)
    assert "precision_at_1000" not in scores


def test_positive_class_below_a_high_threshold_is_not_predicted():
    calibration = replace(fit_positive_class(3)[1], threshold=0.8)
    calibrated = np.array([[0.1, 0.7, 0.2], [0.1, 0.8, 0.1]])
    assert calibration.predict_classes(calibrated).tolist() == [2, 1]


def test_lowest_coverage_is_that_of_the_label_set_column():
    task, calibration, labels, outputs = fit_positive_class(4)
    label_sets = calibration.make_output_columns(outputs, 0.9)["label_set"].to_pylist()
    is_covered = np.array([str(a) in b for a, b in zip(labels, label_sets, strict=True)])
    expected = {name: is_covered[labels == int(name)].mean() for name in task.output_names}
    rows = calibration.score_classes(labels, outputs, 0.9)
    assert [row["coverage"] for row in rows] == pytest.approx(list(expected.values()))
    scores = calibration.score(labels, outputs, 0.9)
    assert scores["lowest_coverage_class"] == min(expected, key=expected.get)
    assert scores["lowest_coverage"] == pytest.approx(min(expected.values()))


def test_saved_state_gives_the_same_columns(tmp_path):
    task, calibration, _, outputs = fit_positive_class(3)
    artifacts.save(tmp_path / "state", "state", **calibration.get_state())
    restored = task.restore_calibration(artifacts.load(tmp_path / "state", "state"))
    expected = calibration.make_output_columns(outputs, 0.9)
    for name, column in restored.make_output_columns(outputs, 0.9).items():
        assert np.array_equal(column, expected[name])


def test_without_validation_nodes_there_is_no_threshold_and_sets_are_full():
    task, _, labels, outputs = fit_positive_class(2)
    scores = task.fit_calibration(labels[:0], outputs[:0]).score(labels, outputs, 0.9)
    assert scores["threshold"] is None
    assert scores["set_size"] == 2
