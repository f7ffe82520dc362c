"""One number for each node. A label value is a float, and the single output is its expectation.

A data set's task has the label's own unit. A fold's task rescales it by the training labels.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nodewise.data.labels import Fold, Labels
from nodewise.data.task import Metric, Task, has_distinct_labels
from nodewise.errors import UserError
from nodewise.tasks.regression.calibration import IntervalCalibration
from nodewise.tasks.regression.losses import POISSON, SQUARED_ERROR, Loss
from nodewise.tasks.regression.metrics import METRICS
from nodewise.tasks.regression.stacking import fit_convex_weights

MAX_STRATUM_COUNT, MIN_STRATUM_SIZE = 10, 50
# Non-negative labels that exceed both are fitted on a logarithmic scale, with the Poisson loss.
MIN_SKEWNESS, MIN_COEFFICIENT_OF_VARIATION = 2.0, 0.75
MAX_EXTRAPOLATION = 0.25  # beyond the training labels, as a share of their range
# Outputs are float32, which must resolve the differences between labels.
MAGNITUDE_BOUNDS, MIN_RELATIVE_RANGE = (1e-30, 1e30), 1e-4


def find_label_problem(values: np.ndarray) -> str:
    """Why labels, with NaN for a blank, cannot be learned, as a predicate. Empty if they can."""
    values = values[~np.isnan(values)]
    if not has_distinct_labels(values):
        content = f"only the value {values[0]:g}" if len(values) else "no labels"
        return f"has {content}. Label some nodes with different values."
    magnitude = abs(values).max()
    if not MAGNITUDE_BOUNDS[0] < magnitude < MAGNITUDE_BOUNDS[1]:
        return f"has a largest magnitude of {magnitude:g}. Correct it, or use another unit."
    if np.ptp(values) < MIN_RELATIVE_RANGE * magnitude:
        return (
            f"varies by only {np.ptp(values):g} around {magnitude:g}, and predictions have seven "
            "significant digits. Subtract a constant from it."
        )
    return ""


@dataclass(frozen=True)
class Regression(Task):
    """`output_names` has the label's name. A value v stands for the label `center + scale * v`."""

    name = "regression"
    loss_key = "mse"
    missing_label = math.nan
    label_noun, output_noun = "different values", "label column"

    metric_name: str = "r2"
    center: float = 0.0
    scale: float = 1.0
    is_skewed: bool = False
    # The bounds of a prediction, in the label's unit.
    min_output: float = -math.inf
    max_output: float = math.inf

    @property
    def loss(self) -> Loss:
        return POISSON if self.is_skewed else SQUARED_ERROR

    @property
    def loss_name(self) -> str:
        return self.loss.name

    @property
    def metrics(self) -> list[Metric]:
        return list(METRICS)

    def describe_labels(self) -> str:
        return "with a numeric label"

    def restrict_fold(self, fold: Fold) -> tuple[Self, Fold]:
        """Validation labels do not affect the scaling, and so not a fit of fixed length."""
        task = self.restrict_to(fold.train.values)
        return task, task.convert_fold(fold, self)

    def restrict_to(self, values: np.ndarray) -> Self:
        """Its values have mean 0 and deviation 1 or, if they are skewed, origin 0 and mean 1."""
        labels = self._decode_values(values)
        mean, deviation = float(labels.mean()), float(labels.std()) or 1.0
        low, high = float(labels.min()), float(labels.max())
        skewness = float((((labels - mean) / deviation) ** 3).mean())
        is_skewed = (
            low >= 0 and skewness > MIN_SKEWNESS and deviation > MIN_COEFFICIENT_OF_VARIATION * mean
        )
        margin = MAX_EXTRAPOLATION * (high - low)
        return replace(
            self,
            center=0.0 if is_skewed else mean,
            scale=mean if is_skewed else deviation,
            is_skewed=is_skewed,
            min_output=max(low - margin, 0.0) if low >= 0 else low - margin,
            max_output=high + margin,
        )

    def convert_labels(self, values: np.ndarray, source_task: Task) -> np.ndarray:
        assert isinstance(source_task, Regression)
        return (source_task._decode_values(values) - self.center) / self.scale

    def convert_outputs(self, outputs: np.ndarray, source_task: Task) -> np.ndarray:
        """They are clipped to the bounds of `source_task`, since one outlier can dominate R²."""
        assert isinstance(source_task, Regression)
        bounds = source_task.min_output, source_task.max_output
        labels = source_task._decode_values(outputs).clip(*bounds)
        return ((labels - self.center) / self.scale).astype(np.float32)

    def make_inputs(self, labels: Labels) -> Labels:
        return replace(labels, values=self.loss.compress_labels(labels.values))

    def is_labelled(self, values: np.ndarray) -> np.ndarray:
        return ~np.isnan(values)

    def get_strata(self, values: np.ndarray) -> np.ndarray:
        """Quantile bins. Equal values share one."""
        count = min(max(len(values) // MIN_STRATUM_SIZE, 1), MAX_STRATUM_COUNT)
        edges = np.sort(values)[np.arange(1, count) * len(values) // count]
        return edges.searchsorted(values)

    def resolve_metric(self, train_values: np.ndarray) -> Self:
        if self.metric_name not in ("auto", "r2"):
            raise UserError(
                f"source.yaml: metric {self.metric_name} does not score numbers. Use r2 or auto."
            )
        return replace(self, metric_name="r2")

    def compute_prior(self, values: np.ndarray) -> np.ndarray:
        return np.array([values.mean()], np.float32)

    def compute_loss(self, values: np.ndarray, outputs: np.ndarray) -> float:
        return float(self.loss.compute_deviances(values, outputs[:, 0].astype(float)).mean())

    def activate_logits(self, logits: np.ndarray) -> np.ndarray:
        return self.loss.activate_logits(logits)

    def differentiate_loss(
        self, values: np.ndarray, logits: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """The loss is half the deviance, whose gradient is the error for either link."""
        outputs = self.activate_logits(logits)
        gradient = outputs - values[:, None].astype(logits.dtype)
        return self.compute_loss(values, outputs) * len(values) / 2, gradient

    def make_votes(self, values: np.ndarray) -> np.ndarray:
        """The value, and its weight."""
        return np.column_stack([values, np.ones(len(values))]).astype(np.float32)

    def tally_votes(self, votes: np.ndarray, prior: np.ndarray) -> np.ndarray:
        totals, weights = np.hsplit(votes, 2)
        # A smaller weight is subnormal, and has too few digits for a ratio.
        is_reached = weights > np.finfo(np.float32).tiny
        return np.where(is_reached, totals / np.where(is_reached, weights, 1), prior)

    def fit_average_weights(self, values: np.ndarray, outputs: list[np.ndarray]) -> np.ndarray:
        return fit_convex_weights(values, outputs)

    def fit_output_scale(self, values: np.ndarray, outputs: np.ndarray) -> float:
        """An expectation has no confidence to scale."""
        return 1.0

    def scale_outputs(self, outputs: np.ndarray, scale: float) -> np.ndarray:
        return outputs

    def format_labels(self, values: np.ndarray) -> Any:
        import pyarrow as pa

        return pa.array(values, mask=np.isnan(values))

    def fit_calibration(self, values: np.ndarray, outputs: np.ndarray) -> IntervalCalibration:
        return IntervalCalibration.fit(values, outputs)

    def restore_calibration(self, state: dict[str, Any]) -> IntervalCalibration:
        return IntervalCalibration(**state)

    def _decode_values(self, values: np.ndarray) -> np.ndarray:
        return self.center + self.scale * values.astype(float)
