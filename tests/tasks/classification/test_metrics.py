import numpy as np
import pytest
from sklearn import metrics as sklearn_metrics

from nodewise.tasks.classification import metrics
from tests.evaluation.helpers import draw_probabilities


@pytest.mark.parametrize("class_count", [2, 5])
def test_metrics_equal_scikit_learn(class_count):
    generator, all_classes = np.random.default_rng(0), range(class_count)
    labels = generator.integers(min(class_count, 4), size=200)  # the fifth class has no node
    probabilities = draw_probabilities(labels, class_count, 1, generator)
    predicted = probabilities.argmax(1)

    expected_accuracy = sklearn_metrics.accuracy_score(labels, predicted)
    assert metrics.compute_accuracy(labels, probabilities) == expected_accuracy
    expected_loss = sklearn_metrics.log_loss(labels, probabilities, labels=all_classes)
    assert metrics.compute_log_loss(labels, probabilities) == pytest.approx(expected_loss)
    expected = sklearn_metrics.precision_recall_fscore_support(
        labels, predicted, labels=all_classes, zero_division=0
    )
    class_scores = metrics.compute_class_scores(metrics.compute_confusion(labels, probabilities))
    assert np.allclose(list(class_scores.values()), expected)
    assert metrics.compute_macro_f1(labels, probabilities) == pytest.approx(expected[2][:4].mean())
    if class_count == 2:
        tied_scores = probabilities.round(1)
        expected_auc = sklearn_metrics.roc_auc_score(labels, tied_scores[:, 1])
        assert metrics.compute_roc_auc(labels, tied_scores) == pytest.approx(expected_auc)
