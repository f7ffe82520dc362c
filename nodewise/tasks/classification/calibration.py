"""Calibrated probabilities, predicted classes and label sets, fitted on validation nodes alone."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nodewise.data.task import Calibration
from nodewise.tasks.classification.label_sets import compute_class_thresholds
from nodewise.tasks.classification.metrics import compute_class_scores
from nodewise.tasks.classification.ranking import PrecisionCurve, fit_threshold
from nodewise.tasks.classification.temperature import apply_temperature, fit_inverse_temperature

ERROR_BIN_COUNT = 15
DECIMAL_COUNT = 4
PRECISION_NODE_COUNTS = (10, 100, 1000)


@dataclass(frozen=True)
class ClassCalibration(Calibration):
    class_names: tuple[str, ...]
    positive_index: int | None
    inverse_temperature: float
    # Calibrated, of each validation node, sorted by class and then by value.
    true_class_probabilities: np.ndarray
    class_counts: np.ndarray  # the length of each class's segment of `true_class_probabilities`
    threshold: float | None = None  # the calibrated probability from which a node is positive

    @classmethod
    def fit(
        cls,
        class_names: tuple[str, ...],
        positive_index: int | None,
        labels: np.ndarray,
        probabilities: np.ndarray,
    ) -> Self:
        """Fit to the `labels` and the uncalibrated `probabilities` of the validation nodes."""
        inverse_temperature = fit_inverse_temperature(labels, probabilities)
        calibrated = apply_temperature(probabilities, inverse_temperature)
        true_class_probabilities = calibrated[np.arange(len(labels)), labels]
        threshold = None
        if positive_index is not None:
            threshold = fit_threshold(labels == positive_index, calibrated[:, positive_index])
        return cls(
            class_names,
            positive_index,
            inverse_temperature,
            true_class_probabilities[np.lexsort((true_class_probabilities, labels))],
            np.bincount(labels, minlength=len(class_names)),
            threshold,
        )

    def calibrate(self, probabilities: np.ndarray) -> np.ndarray:
        return apply_temperature(probabilities, self.inverse_temperature)

    def predict_classes(self, calibrated: np.ndarray) -> np.ndarray:
        """The positive class from `threshold` on, and otherwise the most probable other class."""
        if self.threshold is None:
            return calibrated.argmax(1)
        is_positive = calibrated[:, self.positive_index].astype(float) >= self.threshold
        scores = calibrated.copy()
        scores[:, self.positive_index] = np.where(is_positive, np.inf, -np.inf)
        return scores.argmax(1)

    def compute_label_sets(self, calibrated: np.ndarray, coverage: float) -> np.ndarray:
        """Booleans, as nodes by classes.

        A set also has the predicted class and every class that is at least as probable, so it is
        never empty. A dominant class is therefore covered more often than `coverage`.
        """
        thresholds = compute_class_thresholds(
            self.true_class_probabilities, self.class_counts, coverage
        )
        confidences = np.take_along_axis(calibrated, self.predict_classes(calibrated)[:, None], 1)
        return (calibrated >= thresholds) | (calibrated >= confidences)

    def make_output_columns(self, outputs: np.ndarray, coverage: float) -> dict[str, Any]:
        import pyarrow as pa

        from nodewise.data.text_columns import join_names

        calibrated = self.calibrate(outputs)
        predicted = self.predict_classes(calibrated)
        confidences = calibrated[np.arange(len(outputs)), predicted]
        return {
            "predicted": pa.array(self.class_names).take(predicted),
            "confidence": confidences.astype(float).round(DECIMAL_COUNT),
            "label_set": join_names(
                self.compute_label_sets(calibrated, coverage), self.class_names
            ),
        }

    def make_detail_columns(self, outputs: np.ndarray) -> dict[str, Any]:
        rounded = self.calibrate(outputs).astype(float).round(DECIMAL_COUNT)
        return {f"p_{name}": rounded[:, index] for index, name in enumerate(self.class_names)}

    def score(self, values: np.ndarray, outputs: np.ndarray, coverage: float) -> dict[str, Any]:
        calibrated = self.calibrate(outputs)
        label_sets = self.compute_label_sets(calibrated, coverage)
        is_covered = label_sets[np.arange(len(values)), values]
        class_coverages = self._compute_class_coverages(values, label_sets)
        lowest_index = np.nanargmin(class_coverages)
        scores = {
            "error_before": compute_calibration_error(values, outputs),
            "error": compute_calibration_error(values, calibrated),
            "coverage": is_covered.mean(),
            "set_size": label_sets.sum(1).mean(),
            "lowest_coverage": class_coverages[lowest_index],
            "lowest_coverage_class": self.class_names[lowest_index],
            "lowest_coverage_nodes": int(np.count_nonzero(values == lowest_index)),
        }
        if self.positive_index is None:
            return scores
        return scores | self._score_positive_class(values, calibrated, self.positive_index)

    def score_classes(
        self, values: np.ndarray, outputs: np.ndarray, coverage: float
    ) -> list[dict[str, Any]]:
        """The label sets' columns of metrics/classes.csv, as a row for each class."""
        label_sets = self.compute_label_sets(self.calibrate(outputs), coverage)
        coverages = self._compute_class_coverages(values, label_sets).tolist()
        return [
            {"coverage": None if np.isnan(share) else share, "calibration_nodes": node_count}
            for share, node_count in zip(coverages, self.class_counts.tolist(), strict=True)
        ]

    def get_state(self) -> dict[str, Any]:
        task_keys = ("class_names", "positive_index")
        return {key: value for key, value in vars(self).items() if key not in task_keys}

    def _compute_class_coverages(self, labels: np.ndarray, label_sets: np.ndarray) -> np.ndarray:
        """NaN for a class that `labels` lacks."""
        is_covered, class_count = label_sets[np.arange(len(labels)), labels], len(self.class_names)
        node_counts = np.bincount(labels, minlength=class_count)
        covered_counts = np.bincount(labels, is_covered, minlength=class_count)
        return covered_counts / np.where(node_counts, node_counts, np.nan)

    def _score_positive_class(
        self, labels: np.ndarray, calibrated: np.ndarray, class_index: int
    ) -> dict[str, Any]:
        """Precision, recall and F1 are those of `predict_classes`, or None without a positive."""
        is_positive = labels == class_index
        is_selected = self.predict_classes(calibrated) == class_index
        confusion = np.bincount(2 * is_positive + is_selected, minlength=4).reshape(2, 2)
        class_scores = compute_class_scores(confusion)
        curve = PrecisionCurve.from_scores(is_positive, calibrated[:, class_index])
        return {
            "positive_class": self.class_names[class_index],
            "threshold": self.threshold,
            **{
                key: class_scores[key][1] if is_positive.any() else None
                for key in ("precision", "recall", "f1")
            },
            **{
                f"precision_at_{node_count}": curve.compute_precision_at(node_count)
                for node_count in PRECISION_NODE_COUNTS
                if node_count <= len(labels)
            },
        }


def compute_calibration_error(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """The expected calibration error, over confidence bins of equal width."""
    confidences, is_correct = probabilities.max(1), probabilities.argmax(1) == labels
    bin_indices = np.minimum((confidences * ERROR_BIN_COUNT).astype(int), ERROR_BIN_COUNT - 1)
    return float(abs(np.bincount(bin_indices, confidences - is_correct)).sum() / len(labels))
