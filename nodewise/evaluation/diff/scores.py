"""The change in one metric, for the model and for the ensemble."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nodewise.data.predictions import Predictions
from nodewise.data.task import Metric
from nodewise.evaluation.diff.outputs import ENSEMBLE, MODEL, RevisionOutputs, list_test_sets
from nodewise.evaluation.intervals import (
    DEFAULT_CONFIDENCE_LEVEL,
    Difference,
    ScoreStatistics,
    SeedNoise,
)
from nodewise.evaluation.scoring import compute_mean

# To the steadier model's variance, so that one unstable model hides no change in the ensemble.
MAX_VARIANCE_RATIO = 4


class ScoreChange(NamedTuple):
    before: float | None
    after: float | None
    difference: Difference


def compare_scores(
    old: RevisionOutputs,
    new: RevisionOutputs,
    metric: Metric,
    confidence_level: float = DEFAULT_CONFIDENCE_LEVEL,
) -> dict[str, ScoreChange]:
    """By ENSEMBLE and MODEL, for revisions with the same nodes, labels and test sets."""
    models, ensembles = (
        [
            ScoreStatistics.from_predictions(new.dataset, method, metric)
            for method in _select_shared_test_sets(old.methods[key], new.methods[key])
        ]
        for key in (MODEL, ENSEMBLE)
    )
    ensembles = [statistics.merge_runs() for statistics in ensembles]
    split_count = min(old.split_count, new.split_count)
    ensemble_noise = _estimate_seed_noise(models, ensembles, split_count)
    return {
        key: ScoreChange(
            compute_mean(before.scores),
            compute_mean(after.scores),
            after.subtract(before, confidence_level, seed_noise),
        )
        for key, (before, after), seed_noise in (
            (ENSEMBLE, ensembles, ensemble_noise),
            (MODEL, models, None),
        )
    }


def _estimate_seed_noise(
    models: list[ScoreStatistics], ensembles: list[ScoreStatistics], split_count: int
) -> SeedNoise | None:
    """The variance that the members' seeds add to the difference between two ensembles.

    An ensemble is fitted once, so it cannot be measured. A member has one run for each split, and
    is assumed to vary as the model's runs do. None if neither model has two runs.
    """
    samples = [statistics.scores for statistics in models if len(statistics.scores) > 1]
    if not samples:
        return None
    variances = [np.var(scores, ddof=1) for scores in samples]
    variance = 2 * np.mean(variances)
    if len(samples) == 2 and len(samples[0]) == len(samples[1]):
        variance = np.var(samples[1] - samples[0], ddof=1)  # without the splits' own differences
    variance = min(variance, MAX_VARIANCE_RATIO * 2 * min(variances)) / split_count
    # Seeds cannot explain more than the nodes on which the ensembles differ.
    max_change = np.abs(ensembles[1].influence - ensembles[0].influence).sum()
    return SeedNoise(float(min(variance, (max_change / 2) ** 2)), min(map(len, samples)))


def _select_shared_test_sets(old: Predictions, new: Predictions) -> list[Predictions]:
    """Two ensembles' members may cover different numbers of test sets."""
    shared_test_sets = set(list_test_sets(old)) & set(list_test_sets(new))

    def select_runs(method: Predictions) -> Predictions:
        indices = [index for index, run in enumerate(method.runs) if run.split in shared_test_sets]
        outputs = [method.outputs[index] for index in indices]
        return replace(method, runs=[method.runs[index] for index in indices], outputs=outputs)

    return [select_runs(old), select_runs(new)]
