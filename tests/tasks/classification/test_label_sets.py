import numpy as np
import pytest
from scipy.special import softmax

from nodewise.tasks.classification import Classification
from nodewise.tasks.classification.label_sets import (
    compute_class_thresholds,
)
from nodewise.tasks.conformal import compute_min_node_count


def draw_nodes(shares, node_count, separation, generator):
    """Labels, and the exact posterior of Gaussian features with one axis for each class."""
    labels = generator.choice(len(shares), node_count, p=shares)
    features = generator.normal(size=(node_count, len(shares)))
    features[np.arange(node_count), labels] += separation
    return labels, softmax(separation * features + np.log(shares), 1).astype(np.float32)


def make_task(class_count):
    return Classification(tuple(map(str, range(class_count))))


def simulate_class_coverage(shares, val_count, separation, decimal_count=8):
    """Each class's coverage at 90%, averaged over calibration sets."""
    generator, task, coverages = np.random.default_rng(0), make_task(len(shares)), []
    for _ in range(30):
        labels, outputs = draw_nodes(shares, 2 * val_count, separation, generator)
        outputs = outputs.round(decimal_count)
        calibration = task.fit_calibration(labels[:val_count], outputs[:val_count])
        rows = calibration.score_classes(labels[val_count:], outputs[val_count:], 0.9)
        coverages.append([row["coverage"] for row in rows])
    return np.mean(coverages, 0)


def test_class_with_three_percent_of_the_nodes_is_covered():
    majority_coverage, rare_coverage = simulate_class_coverage([0.97, 0.03], 3000, 1)
    assert rare_coverage == pytest.approx(0.9, abs=0.025)
    assert majority_coverage >= 0.9


def test_each_of_twenty_skewed_classes_is_covered():
    shares = 1 / np.arange(1, 21)
    coverages = simulate_class_coverage(shares / shares.sum(), 4000, 2)
    assert coverages == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize(("val_count", "decimal_count"), [(3000, 1), (150, 8)])
def test_ties_and_small_classes_do_not_lower_the_coverage(val_count, decimal_count):
    assert simulate_class_coverage([0.95, 0.05], val_count, 1, decimal_count).min() >= 0.88


def test_hundreds_of_small_classes_are_covered_together_by_small_sets():
    shares, generator = 1 / np.arange(1, 501), np.random.default_rng(0)
    labels, outputs = draw_nodes(shares / shares.sum(), 4000, 4, generator)
    calibration = make_task(500).fit_calibration(labels[:2000], outputs[:2000])
    label_sets = calibration.compute_label_sets(calibration.calibrate(outputs[2000:]), 0.9)
    is_small, test_labels = calibration.class_counts < 9, labels[2000:]
    assert is_small.sum() > 400
    is_covered = label_sets[np.arange(2000), test_labels]
    assert is_covered[is_small[test_labels]].mean() == pytest.approx(0.9, abs=0.04)
    assert label_sets.sum(1).mean() < 10


def test_small_and_absent_classes_are_not_in_every_set():
    probabilities = np.r_[np.linspace(0.02, 0.38, 19), 0.0]
    thresholds = compute_class_thresholds(probabilities, np.array([19, 1, 0]), 0.9)
    assert thresholds == pytest.approx([0.04, 0.1 / 20, 0.1 / 20])


def test_state_without_class_counts_gives_all_classes_the_pooled_quantile():
    state = {"inverse_temperature": 1.0, "true_class_probabilities": np.arange(1, 20) / 100}
    calibration = make_task(3).restore_calibration(state)
    label_sets = calibration.compute_label_sets(np.array([[0.961, 0.02, 0.019]]), 0.9)
    assert label_sets.tolist() == [[True, True, False]]


def test_min_node_count_is_the_first_with_a_conformal_quantile():
    assert [compute_min_node_count(each) for each in (0.5, 0.8, 0.85, 0.9, 0.99)] == [
        1,
        4,
        6,
        9,
        99,
    ]
