"""Intervals for a score, and for the difference between two methods' scores.

A score is, to first order, a sum of one term for each test node: the node's influence. The two
methods' influences are averaged over runs and subtracted node by node, so that a node in several
splits' test sets counts as one sample. Their variance is the test-node noise. The variance of the
runs' differences is the seed noise. The nodes of one group are not independent samples, so their
influences are summed first, which gives the cluster-robust variance.

Runs over the folds of one test set share its nodes, so averaging them leaves the test-node noise as
it is. Their variance also includes the differences between folds, which errs on the wide side.
"""

from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from nodewise.data.dataset import TEST, Dataset
from nodewise.data.predictions import Predictions
from nodewise.data.task import Metric
from nodewise.evaluation.scoring import iterate_subset

DEFAULT_CONFIDENCE_LEVEL = 0.95
MIN_SERIES_DEGREES_OF_FREEDOM = 30  # from which the series for a t quantile has four exact digits


class Difference(NamedTuple):
    """One score minus another, and its interval. The three are None if the score is undefined."""

    mean: float | None = None
    low: float | None = None
    high: float | None = None
    direction: int = 1  # of the metric: -1 if a negative difference is an improvement

    @property
    def is_defined(self) -> bool:
        return self.mean is not None

    @property
    def is_better(self) -> bool:
        """Whether the whole interval is an improvement."""
        return all(end is not None and end * self.direction > 0 for end in (self.low, self.high))

    @property
    def is_worse(self) -> bool:
        """Whether the whole interval is a deterioration."""
        return self._replace(direction=-self.direction).is_better

    def get_verdict(self, better: str, worse: str, inconclusive: str) -> str:
        """The argument that applies, or "undefined"."""
        if not self.is_defined:
            return "undefined"
        return better if self.is_better else worse if self.is_worse else inconclusive

    def to_dict(self) -> dict[str, float | None]:
        """The keys that the JSON and CSV outputs have."""
        return {"mean": self.mean, "low": self.low, "high": self.high}


class SeedNoise(NamedTuple):
    variance: float  # of a difference between two scores
    run_count: int  # from which the variance was estimated


class ScoreStatistics(NamedTuple):
    """The statistics of one method's score that an interval needs."""

    scores: np.ndarray  # one for each run in which the score is defined
    influence: np.ndarray  # one for each group, or ungrouped node, that any of those runs scores
    metric: Metric

    @classmethod
    def from_predictions(cls, dataset: Dataset, method: Predictions, metric: Metric) -> Self:
        """Score each run of `method` on the test nodes of its own split."""
        return cls.from_samples(dataset, iterate_subset(dataset, method, TEST), metric)

    @classmethod
    def from_samples(
        cls,
        dataset: Dataset,
        samples: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]],
        metric: Metric,
    ) -> Self:
        """`samples` has, for each run, the scored nodes, their labels and their outputs."""
        scores, influence, is_scored = [], np.zeros(len(dataset)), np.zeros(len(dataset), bool)
        for nodes, labels, outputs in samples:
            if metric.is_defined(labels):
                scores.append(metric.compute(labels, outputs))
                influence[nodes] += metric.compute_influence(labels, outputs)
                is_scored[nodes] = True
        entity_indices = dataset.get_entity_indices(np.flatnonzero(is_scored))
        entity_influence = np.bincount(entity_indices, influence[is_scored] / len(scores))
        return cls(np.array(scores), entity_influence, metric)

    @classmethod
    def average(cls, statistics: Sequence[Self]) -> Self:
        """The statistics of the mean score of several methods with the same runs."""
        scores, influences, metrics = zip(*statistics, strict=True)
        return cls(np.mean(scores, 0), np.mean(influences, 0), metrics[0])

    def merge_runs(self) -> Self:
        """The mean score as a single run, whose intervals are over the nodes alone."""
        return self._replace(scores=self.scores.mean(keepdims=True)) if len(self.scores) else self

    def compute_interval(self) -> tuple[float | None, float | None]:
        """A 95% interval over the nodes for the mean score, or None twice if that is undefined.

        For a bounded metric it is Wilson's, at the node count at which a share has this variance.
        """
        if not len(self.scores):
            return None, None
        score, entity_count = float(self.scores.mean()), max(len(self.influence), 2)
        variance = float(np.sum(self.influence**2))
        quantile = compute_t_quantile(entity_count - 1, DEFAULT_CONFIDENCE_LEVEL)
        low, high = self.metric.bounds
        if not np.isfinite(high - low):
            margin = quantile * (variance * entity_count / (entity_count - 1)) ** 0.5
            return max(score - margin, low), min(score + margin, high)
        share, share_variance = (score - low) / (high - low), variance / (high - low) ** 2
        is_degenerate = not 0 < share < 1 or not variance
        sample_size = entity_count if is_degenerate else share * (1 - share) / share_variance
        ratio = quantile**2 / sample_size
        center = (share + ratio / 2) / (1 + ratio)
        margin = (ratio * share * (1 - share) + ratio**2 / 4) ** 0.5 / (1 + ratio)
        return low + (high - low) * (center - margin), low + (high - low) * (center + margin)

    def subtract(
        self,
        other: Self,
        confidence_level: float = DEFAULT_CONFIDENCE_LEVEL,
        seed_noise: SeedNoise | None = None,
    ) -> Difference:
        """This mean score minus that of `other`, with a Welch t interval.

        By default, `seed_noise` is estimated from the runs of both methods.
        """
        run_count = min(len(self.scores), len(other.scores))
        if not run_count:
            return Difference()
        entity_count = max(len(self.influence), 2)
        score_range = float(self.metric.bounds[1] - self.metric.bounds[0])

        squared_sum = np.sum((self.influence - other.influence) ** 2)
        node_variance = squared_sum * entity_count / (entity_count - 1)
        # One pseudo-observation of disagreement, or a tiny unanimous test set would have variance
        # 0. Its size is the metric's range or, if that is infinite, the scores' magnitude.
        magnitude = max(abs(self.scores.mean()), abs(other.scores.mean()))
        disagreement = score_range if np.isfinite(score_range) else magnitude
        node_variance += disagreement**2 * entity_count**-2

        is_paired = len(self.scores) == len(other.scores)
        samples = [self.scores - other.scores] if is_paired else [self.scores, other.scores]
        seed_variance = sum(map(_compute_variance_of_mean, samples))
        if seed_noise:
            seed_variance, run_count = seed_noise

        mean, margin = float(self.scores.mean() - other.scores.mean()), 0.0
        if variance := node_variance + seed_variance:
            degrees_of_freedom = variance**2 / (
                node_variance**2 / (entity_count - 1) + seed_variance**2 / max(run_count - 1, 1)
            )
            quantile = compute_t_quantile(degrees_of_freedom, confidence_level)
            margin = float(quantile * np.sqrt(variance))
        low, high = max(mean - margin, -score_range), min(mean + margin, score_range)
        return Difference(mean, low, high, self.metric.direction)


def compute_paired_difference(
    dataset: Dataset,
    first: Predictions,
    second: Predictions,
    metric: Metric,
    confidence_level: float = DEFAULT_CONFIDENCE_LEVEL,
) -> Difference:
    """The test score of `first` minus that of `second`, with its interval."""
    minuend, subtrahend = (
        ScoreStatistics.from_predictions(dataset, method, metric) for method in (first, second)
    )
    return minuend.subtract(subtrahend, confidence_level)


def compute_t_quantile(degrees_of_freedom: float, confidence_level: float) -> float:
    """The half-width of a two-sided Student's t interval, in standard errors.

    Where the series of Abramowitz and Stegun 26.7.5 suffices, it saves importing `scipy.special`.
    """
    probability = (1 + confidence_level) / 2
    if degrees_of_freedom < MIN_SERIES_DEGREES_OF_FREEDOM:
        from scipy.special import stdtrit

        return float(stdtrit(degrees_of_freedom, probability))
    z = NormalDist().inv_cdf(probability)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return float(sum(term / degrees_of_freedom**power for power, term in enumerate(terms)))


def _compute_variance_of_mean(sample: np.ndarray) -> float:
    return float(np.std(sample, ddof=1)) ** 2 / len(sample) if len(sample) > 1 else 0.0
