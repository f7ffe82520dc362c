from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST
from nodewise.data.predictions import Predictions, Run
from nodewise.evaluation.intervals import (
    ScoreStatistics,
    compute_paired_difference,
    compute_t_quantile,
)
from nodewise.tasks.classification.metrics import METRICS
from tests.evaluation.helpers import draw_probabilities, make_hard_predictions, make_predictions
from tests.helpers import make_planted_dataset, prepare_dataset

ACCURACY = METRICS["accuracy"]


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_single_run_interval_matches_paired_bootstrap(metric):
    dataset = prepare_dataset(make_planted_dataset(2000, class_count=2))
    generator, test_nodes = np.random.default_rng(1), dataset.get_nodes(TEST, PRIMARY_SPLIT)
    better, worse = (draw_probabilities(dataset.labels, 2, signal, generator) for signal in (2, 1))
    methods = make_predictions("a", better), make_predictions("b", worse)
    actual = compute_paired_difference(dataset, *methods, metric)

    def compute_difference(nodes):
        labels = dataset.labels[nodes]
        return metric.compute(labels, better[nodes]) - metric.compute(labels, worse[nodes])

    bootstrap = stats.bootstrap(
        [test_nodes], compute_difference, n_resamples=2000, method="basic", rng=0
    )
    assert actual.mean == pytest.approx(compute_difference(test_nodes))
    assert actual.high - actual.mean == pytest.approx(1.96 * bootstrap.standard_error, rel=0.06)


@pytest.mark.parametrize("degrees_of_freedom", [1, 7.5, 30, 33.3, 1e6])
@pytest.mark.parametrize("confidence_level", [0.95, 0.99, 0.999])
def test_t_quantile_matches_scipy(degrees_of_freedom, confidence_level):
    expected = stats.t.interval(confidence_level, degrees_of_freedom)[1]
    actual = compute_t_quantile(degrees_of_freedom, confidence_level)
    assert actual == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_score_interval_covers_population_score_over_overlapping_test_sets(metric):
    generator, params = np.random.default_rng(0), Params(split={"repeats": 3})
    dataset = prepare_dataset(make_planted_dataset(300, class_count=2), params)
    population = np.arange(200_000) % 2
    expected = metric.compute(population, draw_probabilities(population, 2, 1.5, generator))
    is_covered = []
    for _ in range(300):
        outputs = draw_probabilities(dataset.labels, 2, 1.5, generator)
        method = Predictions("", [Run(0, test_set) for test_set in range(3)], [outputs] * 3)
        low, high = ScoreStatistics.from_predictions(dataset, method, metric).compute_interval()
        is_covered.append(low <= expected <= high)
    assert 0.92 <= np.mean(is_covered) <= 0.99


def test_seed_noise_widens_interval():
    dataset = prepare_dataset(make_planted_dataset(6000, class_count=2))
    labels, generator = dataset.labels, np.random.default_rng(2)
    baseline = make_predictions("b", *[draw_probabilities(labels, 2, 1, generator)] * 4)
    low_variance, high_variance = (
        make_predictions("a", *(draw_probabilities(labels, 2, s, generator) for s in signals))
        for signals in ([1.5] * 4, [0.3, 3, 0.8, 3])
    )
    assert compute_paired_difference(dataset, low_variance, baseline, ACCURACY).low > 0
    assert compute_paired_difference(dataset, high_variance, baseline, ACCURACY).low < 0


def test_three_test_nodes_give_no_significant_difference():
    dataset = prepare_dataset(make_planted_dataset(9))
    one_hot = np.eye(3)[dataset.labels]
    methods = make_predictions("a", one_hot), make_predictions("b", 1 - one_hot)
    assert compute_paired_difference(dataset, *methods, ACCURACY).low < 0


def test_interval_counts_group_as_one_sample():
    """Two equally accurate methods, each correct or wrong on all eight copies of an entity."""
    entities, generator = np.arange(2400) % 300, np.random.default_rng(0)
    dataset = prepare_dataset(replace(make_planted_dataset(2400), groups=entities))
    assert len(dataset.get_nodes(TEST, PRIMARY_SPLIT)) == 720

    def compute_false_positive_rate(dataset):
        positive_count = 0
        for is_wrong in generator.random((300, 2, 300)) < 0.3:
            methods = (
                make_hard_predictions("m", (dataset.labels + row[entities]) % 3) for row in is_wrong
            )
            difference = compute_paired_difference(dataset, *methods, ACCURACY)
            positive_count += difference.is_better or difference.is_worse
        return positive_count / 300

    assert compute_false_positive_rate(dataset) <= 0.08
    assert compute_false_positive_rate(replace(dataset, groups=entities[:0])) > 0.35
