from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm
from sklearn.metrics import average_precision_score, f1_score, precision_recall_curve

from nodewise.errors import UserError
from nodewise.tasks.classification import Classification, ranking
from tests.evaluation.helpers import draw_probabilities

TASK = Classification(("a", "b", "c"), "average_precision", positive_class="b")


@pytest.mark.parametrize("decimal_count", [0, 1, 8])
def test_average_precision_equals_scikit_learn_with_ties_and_logarithms(decimal_count):
    generator = np.random.default_rng(0)
    labels = generator.choice(3, 300, p=[0.6, 0.1, 0.3])
    probabilities = draw_probabilities(labels, 3, 1, generator).round(decimal_count)
    expected = average_precision_score(labels == 1, probabilities[:, 1])
    assert TASK.metric.compute(labels, probabilities) == pytest.approx(expected)
    with np.errstate(divide="ignore"):
        assert TASK.metric.compute(labels, np.log(probabilities)) == pytest.approx(expected)


def test_precision_at_k_takes_as_many_nodes_as_are_positive_and_averages_ties():
    is_positive = np.array([1, 0, 1, 0, 0, 1], bool)
    assert ranking.compute_precision_at_k(is_positive, -np.arange(6.0)) == pytest.approx(2 / 3)
    tied_scores = np.array([9, 5, 5, 5, 5, 1])  # two of the four tied nodes are selected
    assert ranking.compute_precision_at_k(is_positive, tied_scores) == pytest.approx(1.5 / 3)


def test_average_precision_influence_is_the_jackknife_of_scikit_learn():
    generator = np.random.default_rng(0)
    labels = generator.integers(3, size=30)
    outputs = draw_probabilities(labels, 3, 1, generator).round(1)
    scores = np.array(
        [average_precision_score(labels[mask] == 1, outputs[mask, 1]) for mask in np.eye(30) == 0]
    )
    assert np.allclose(TASK.metric.compute_influence(labels, outputs), scores.mean() - scores)


@pytest.mark.parametrize("metric", ranking.make_ranking_metrics(1), ids=lambda metric: metric.name)
def test_influence_gives_the_standard_error_of_a_paired_difference(metric):
    generator, differences, variances = np.random.default_rng(0), [], []
    for _ in range(300):
        labels = (generator.random(600) < 0.1).astype(int)
        shared = 2 * labels[:, None] + 0.8 * generator.normal(size=(600, 2))
        first, second = shared + 0.6 * generator.normal(size=(2, 600, 2))
        differences.append(metric.compute(labels, first) - metric.compute(labels, second))
        influences = [metric.compute_influence(labels, each) for each in (first, second)]
        variances.append((np.subtract(*influences) ** 2).sum())
    assert np.sqrt(np.mean(variances)) == pytest.approx(np.std(differences), rel=0.15)


def test_restricted_task_follows_the_positive_class_by_name():
    labels, outputs = np.array([0, 1, 1]), np.array([[0.9, 0.1], [0.2, 0.8], [0.3, 0.7]])
    assert TASK.restrict_to(np.array([1, 2])).metric.compute(labels, outputs) == 1
    metric = TASK.restrict_to(np.array([0, 2])).metric
    assert metric.compute(labels, outputs) == 0
    assert not metric.is_defined(labels)


def test_ranking_metrics_need_a_positive_class():
    names = [metric.name for metric in TASK.metrics]
    assert names == ["accuracy", "macro_f1", "average_precision", "precision_at_k"]
    assert len(Classification(("", "b", "c")).metrics) == 2
    with pytest.raises(UserError, match="needs a positive_class"):
        replace(TASK, positive_class="").resolve_metric(np.arange(3))


def test_threshold_has_a_higher_population_f1_than_the_sample_maximum():
    generator, share, separation, thresholds = np.random.default_rng(0), 0.03, 2, []
    for _ in range(100):
        is_positive = generator.random(1200) < share
        scores = expit(generator.normal(size=1200) + separation * is_positive)
        precisions, recalls, cuts = precision_recall_curve(is_positive, scores)
        best_index = (precisions * recalls / np.maximum(precisions + recalls, 1e-9)).argmax()
        thresholds.append([ranking.fit_threshold(is_positive, scores), cuts[best_index]])
    logits = np.log(thresholds) - np.log1p(-np.array(thresholds))
    true_positives = share * norm.sf(logits - separation)
    f1 = 2 * true_positives / (share + true_positives + (1 - share) * norm.sf(logits))
    fitted_f1, sample_maximum_f1 = f1.mean(0)
    assert fitted_f1 > sample_maximum_f1


def test_threshold_lies_between_distinct_probabilities():
    is_positive = np.arange(100) < 10
    assert ranking.fit_threshold(is_positive, np.where(is_positive, 0.3, 0.1)) == pytest.approx(0.2)
    tied = np.repeat([0.4, 0.2, 0.0], [8, 42, 50])
    best_f1 = max(f1_score(is_positive, tied >= cut) for cut in (0.4, 0.2, 0.0))
    assert f1_score(is_positive, tied >= ranking.fit_threshold(is_positive, tied)) == best_f1
    assert ranking.fit_threshold(np.zeros(100, bool), tied) is None
