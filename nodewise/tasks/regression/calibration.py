"""Prediction intervals from out-of-fold residuals: normalised conformal prediction.

A residual is divided by the *spread*, the mean absolute residual of similar predictions. Each end
of an interval is a conformal quantile of those ratios. Intervals are therefore wider where errors
are larger, and asymmetric if errors are skewed. Lei et al. (2018), arXiv:1604.04173.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nodewise.data.task import Calibration
from nodewise.tasks.conformal import compute_min_node_count, count_allowed_misses
from nodewise.tasks.regression.metrics import compute_residuals

# The spreads are fitted on the calibration nodes too, so each needs many of them.
MAX_BIN_COUNT, MIN_BIN_SIZE = 10, 150
MIN_RELATIVE_SPREAD = 0.02  # to the mean absolute residual of all nodes


def compute_min_interval_node_count(coverage: float) -> int:
    """The fewest calibration nodes that bound both ends of an interval: 19 for 0.9."""
    return compute_min_node_count((1 + coverage) / 2)


@dataclass(frozen=True)
class IntervalCalibration(Calibration):
    knots: np.ndarray  # increasing predictions
    spreads: np.ndarray  # at each of `knots`
    ratios: np.ndarray  # each validation node's residual over its spread, sorted
    is_non_negative: bool  # whether all validation labels are, so that an interval ends at 0

    @classmethod
    def fit(cls, labels: np.ndarray, outputs: np.ndarray) -> Self:
        """Fit to the `labels` and the out-of-fold `outputs` of the validation nodes."""
        errors = abs(compute_residuals(labels, outputs))
        knots, spreads = _fit_spreads(outputs[:, 0].astype(float), errors)
        calibration = cls(knots, spreads, np.zeros(0), bool((labels >= 0).all()))
        ratios = calibration.normalize_residuals(labels, outputs)
        return replace(calibration, ratios=np.sort(ratios))

    def normalize_residuals(self, values: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """Each node's residual over its spread."""
        return compute_residuals(values, outputs) / self._interpolate_spreads(outputs)

    def compute_intervals(self, outputs: np.ndarray, coverage: float) -> np.ndarray:
        """The lower and the upper ends, as two float32 rows. Both are NaN with too few nodes."""
        rank = count_allowed_misses(len(self.ratios), (1 + coverage) / 2)
        if not rank:
            return np.full((2, len(outputs)), np.nan, np.float32)
        predicted, spreads = outputs[:, 0].astype(float), self._interpolate_spreads(outputs)
        lower = predicted + min(self.ratios[rank - 1], 0) * spreads
        upper = predicted + max(self.ratios[-rank], 0) * spreads
        if self.is_non_negative:
            lower = np.maximum(lower, np.minimum(predicted, 0))
        return np.array([lower, upper], np.float32)

    def compute_hits(self, values: np.ndarray, outputs: np.ndarray, coverage: float) -> np.ndarray:
        """For each node, 1 if its interval has its label and 0 if not, or NaN without intervals."""
        (lower, upper), labels = self.compute_intervals(outputs, coverage), values.astype("f4")
        return np.where(np.isnan(lower), np.nan, (lower <= labels) & (labels <= upper))

    def make_output_columns(self, outputs: np.ndarray, coverage: float) -> dict[str, Any]:
        import pyarrow as pa

        lower, upper = self.compute_intervals(outputs, coverage)
        columns = {"predicted": outputs[:, 0].astype(np.float32), "lower": lower, "upper": upper}
        # Through text, so that the float32 0.1 does not become 0.10000000149.
        return {
            name: pa.array(values, mask=np.isnan(values)).cast(pa.string()).cast(pa.float64())
            for name, values in columns.items()
        }

    def make_detail_columns(self, outputs: np.ndarray) -> dict[str, Any]:
        return {}

    def score(self, values: np.ndarray, outputs: np.ndarray, coverage: float) -> dict[str, Any]:
        lower, upper = self.compute_intervals(outputs, coverage)
        scores = {
            "coverage": self.compute_hits(values, outputs, coverage).mean(),
            "interval_width": (upper - lower).mean(dtype=float),
        }
        return {key: None if np.isnan(score) else float(score) for key, score in scores.items()}

    def get_state(self) -> dict[str, Any]:
        return dict(vars(self))

    def _interpolate_spreads(self, outputs: np.ndarray) -> np.ndarray:
        """Linear between the knots. Above them it continues any rise from the middle knot."""
        knots, spreads, predicted = self.knots, self.spreads, outputs[:, 0].astype(float)
        middle = (len(knots) - 1) // 2
        slope = max((spreads[-1] - spreads[middle]) / (knots[-1] - knots[middle] or np.inf), 0)
        return np.interp(predicted, knots, spreads) + slope * (predicted - knots[-1]).clip(0)


def _fit_spreads(predicted: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The median prediction and the mean of `errors`, in quantile bins of `predicted`."""
    if not errors.any():
        return np.zeros(1), np.ones(1)
    bin_count = min(max(len(errors) // MIN_BIN_SIZE, 1), MAX_BIN_COUNT)
    bins = np.array_split(np.argsort(predicted, kind="stable"), bin_count)
    # Bins of equal predictions are merged.
    knots, indices = np.unique([np.median(predicted[rows]) for rows in bins], return_inverse=True)
    spreads = np.bincount(indices, [errors[rows].mean() for rows in bins]) / np.bincount(indices)
    return knots, np.maximum(spreads, MIN_RELATIVE_SPREAD * errors.mean())
