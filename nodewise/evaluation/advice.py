"""Comparisons of out-of-fold scores that apply to every task. No test label is read."""

from statistics import NormalDist

import numpy as np

from nodewise.data.task import Metric
from nodewise.evaluation.formatting import format_metric_name
from nodewise.evaluation.intervals import ScoreStatistics
from nodewise.evaluation.validation import OutOfFold

CRITICAL_Z_SCORE = 1.96
# A fold's nodes also select its run's epoch. On shuffled labels, that raises a GCN's score by about
# this many standard errors of the fold.
SELECTION_BIAS = 0.75
PERMUTATION_COUNT = 99
# A method that removes this share of the guessing error needs no significant interval.
DECISIVE_ERROR_REDUCTION = 0.5
MIN_BASELINE_ADVANTAGE = 1e-3
EXTRA_ASSIGNMENTS_BY_BASELINE = {"random_walk": ["model.walk_features=true"]}


def is_better_than_guessing(method: OutOfFold, guessing: ScoreStatistics) -> bool:
    """Whether the score of `method` is significantly or decisively better.

    `guessing` holds the statistics of a predictor that ignores its input, for the same nodes.
    """
    metric = guessing.metric
    difference = method.compute_statistics().subtract(guessing, _compute_confidence_level(method))
    if difference.mean is None:
        return False
    guessing_error = np.abs(_get_best_score(metric) - guessing.scores.mean())
    gain = difference.mean * metric.direction
    return difference.is_better or gain > DECISIVE_ERROR_REDUCTION * guessing_error


def is_better_than_permutations(method: OutOfFold) -> bool:
    """A permutation test that the outputs depend on the labels. It assumes no large sample.

    A perfect score needs no allowance for selection, which few nodes could not exceed.
    """
    metric, values = method.dataset.task.metric, method.labels.values
    score, generator = metric.compute(values, method.outputs), np.random.default_rng(0)
    permutations = (generator.permutation(values) for _ in range(PERMUTATION_COUNT))
    null_scores = np.array([metric.compute(labels, method.outputs) for labels in permutations])
    gains = (score - null_scores) * metric.direction
    is_significant = gains.mean() > _compute_required_z_score(method) * gains.std()
    return bool(gains.min() > 0 and (is_significant or score == _get_best_score(metric)))


def _compute_required_z_score(method: OutOfFold) -> float:
    """The folds' biases add up, while their standard errors add in quadrature."""
    return CRITICAL_Z_SCORE + SELECTION_BIAS * method.dataset.fold_count**0.5


def _compute_confidence_level(method: OutOfFold) -> float:
    return 2 * NormalDist().cdf(_compute_required_z_score(method)) - 1


def _get_best_score(metric: Metric) -> float:
    return metric.bounds[1] if metric.direction > 0 else metric.bounds[0]


def describe_baseline_above_model(model: OutOfFold, baseline: OutOfFold) -> str | None:
    """A message if `baseline` has a better score than `model`, which has the same nodes."""
    model_score, baseline_score = model.compute_score(), baseline.compute_score()
    if model_score is None or baseline_score is None:
        return None
    direction = model.dataset.task.metric.direction
    if (baseline_score - model_score) * direction <= MIN_BASELINE_ADVANTAGE:
        return None
    message = (
        f"The baseline {baseline.name} beats {model.name} on validation "
        f"({format_score_pair(baseline, model)}). This is a note on the model, not on the ensemble."
    )
    if baseline.name == model.name:
        return message
    assignments = [
        f"model.name={baseline.name}",
        *EXTRA_ASSIGNMENTS_BY_BASELINE.get(baseline.name, []),
    ]
    return f"{message} To try it as the model, run `dvc exp run -S {' -S '.join(assignments)}`."


def describe_method_above_ensemble(ensemble: OutOfFold, method: OutOfFold) -> str | None:
    """A message if `method`, the model or a baseline, is significantly better than `ensemble`."""
    ensemble, method = ensemble.select_shared_nodes(method), method.select_shared_nodes(ensemble)
    statistics, level = method.compute_statistics(), _compute_confidence_level(method)
    if not statistics.subtract(ensemble.compute_statistics(), level).is_better:
        return None
    return (
        f"{method.name} beats the ensemble beyond noise on validation "
        f"({format_score_pair(method, ensemble)}), so predictions.csv could be better. Make it the "
        "model, and include `model` in ensemble.members."
    )


def format_score_pair(first: OutOfFold, second: OutOfFold) -> str:
    """Such as "accuracy 0.882 against 0.751". Both scores must be defined."""
    metric_name = format_metric_name(first.dataset.task.metric_name)
    return f"{metric_name} {first.compute_score():.3f} against {second.compute_score():.3f}"
