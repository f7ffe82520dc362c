"""One class for each node. A label value is a class index, and outputs are probabilities."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nodewise.data.task import Metric, Task
from nodewise.errors import UserError
from nodewise.tasks.classification.calibration import ClassCalibration
from nodewise.tasks.classification.metrics import METRICS, compute_log_loss
from nodewise.tasks.classification.mixture import fit_mixture_weights
from nodewise.tasks.classification.ranking import make_ranking_metrics
from nodewise.tasks.classification.temperature import apply_temperature, fit_inverse_temperature

MAX_CLASS_COUNT = 1000
UNLABELLED = -1
MAX_SHARE_FOR_ACCURACY = 0.7  # of the largest class; above it, accuracy is misleadingly high


@dataclass(frozen=True)
class Classification(Task):
    """`output_names` are the distinct class names."""

    name = "classification"
    loss_name = "cross_entropy"
    loss_key = "log_loss"
    missing_label = UNLABELLED
    label_noun = output_noun = "classes"
    can_be_traced = True

    metric_name: str = "accuracy"
    positive_class: str = ""  # the name of the class to be found, if the source names one

    @property
    def positive_index(self) -> int | None:
        """None without a positive class, or if the task is restricted to other classes."""
        is_present = self.positive_class and self.positive_class in self.output_names
        return self.output_names.index(self.positive_class) if is_present else None

    @property
    def metrics(self) -> list[Metric]:
        is_binary = self.output_width == 2
        metrics = [metric for name, metric in METRICS.items() if is_binary or name != "roc_auc"]
        return metrics + (make_ranking_metrics(self.positive_index) if self.positive_class else [])

    @property
    def metric(self) -> Metric:
        return METRICS.get(self.metric_name) or super().metric

    def describe_labels(self) -> str:
        return f"in {self.output_width} classes"

    def restrict_to(self, values: np.ndarray) -> Self:
        class_indices = np.flatnonzero(np.bincount(values))
        return replace(self, output_names=tuple(self.output_names[i] for i in class_indices))

    def convert_labels(self, values: np.ndarray, source_task: Task) -> np.ndarray:
        """A class that this task lacks becomes UNLABELLED."""
        indices = {name: index for index, name in enumerate(self.output_names)}
        converted = [indices.get(name, UNLABELLED) for name in source_task.output_names]
        return np.array([*converted, UNLABELLED])[values]

    def convert_outputs(self, outputs: np.ndarray, source_task: Task) -> np.ndarray:
        """A class that `source_task` lacks has probability 0."""
        if source_task.output_names == self.output_names:
            return outputs.astype(np.float32, copy=False)
        padded = np.zeros((len(outputs), self.output_width), np.float32)
        padded[:, self.convert_labels(np.arange(source_task.output_width), source_task)] = outputs
        return padded

    def is_labelled(self, values: np.ndarray) -> np.ndarray:
        return values != UNLABELLED

    def get_strata(self, values: np.ndarray) -> np.ndarray:
        return values

    def resolve_metric(self, train_values: np.ndarray) -> Self:
        if self.metric_name == "roc_auc" and self.output_width != 2:
            raise UserError(
                f"source.yaml: metric roc_auc needs two classes, not {self.output_width}."
            )
        if self.metric_name == "average_precision" and not self.positive_class:
            raise UserError("source.yaml: metric average_precision needs a positive_class.")
        if self.metric_name not in ("auto", *(metric.name for metric in self.metrics)):
            raise UserError(f"source.yaml: metric {self.metric_name} does not score classes.")
        if self.metric_name != "auto":
            return self
        if self.compute_prior(train_values).max() <= MAX_SHARE_FOR_ACCURACY:
            return replace(self, metric_name="accuracy")
        return replace(self, metric_name="roc_auc" if self.output_width == 2 else "macro_f1")

    def compute_prior(self, values: np.ndarray) -> np.ndarray:
        counts = np.bincount(values, minlength=self.output_width)
        return (counts / counts.sum()).astype(np.float32)

    def compute_loss(self, values: np.ndarray, outputs: np.ndarray) -> float:
        return compute_log_loss(values, outputs)

    def activate_logits(self, logits: np.ndarray) -> np.ndarray:
        from scipy.special import softmax  # slow to import, and most stages do not need it

        return softmax(logits, axis=1)

    def differentiate_loss(
        self, values: np.ndarray, logits: np.ndarray
    ) -> tuple[float, np.ndarray]:
        from scipy.special import log_softmax

        log_probabilities = log_softmax(logits, axis=1)
        gradient, true_entries = np.exp(log_probabilities), (np.arange(len(values)), values)
        gradient[true_entries] -= 1
        return -log_probabilities[true_entries].sum(dtype=float), gradient

    def make_votes(self, values: np.ndarray) -> np.ndarray:
        return np.eye(self.output_width, dtype=np.float32)[values]

    def tally_votes(self, votes: np.ndarray, prior: np.ndarray) -> np.ndarray:
        votes = np.where(votes.any(1, keepdims=True), votes, prior)
        return votes / votes.sum(1, keepdims=True)

    def fit_average_weights(self, values: np.ndarray, outputs: list[np.ndarray]) -> np.ndarray:
        return fit_mixture_weights(values, outputs)

    def fit_output_scale(self, values: np.ndarray, outputs: np.ndarray) -> float:
        return fit_inverse_temperature(values, outputs)

    def scale_outputs(self, outputs: np.ndarray, scale: float) -> np.ndarray:
        return outputs if scale == 1 else apply_temperature(outputs, scale)

    def format_labels(self, values: np.ndarray) -> Any:
        import pyarrow as pa

        indices = pa.array(values, mask=values == UNLABELLED)
        return pa.array(self.output_names, pa.string()).take(indices)

    def fit_calibration(self, values: np.ndarray, outputs: np.ndarray) -> ClassCalibration:
        return ClassCalibration.fit(self.output_names, self.positive_index, values, outputs)

    def restore_calibration(self, state: dict[str, Any]) -> ClassCalibration:
        """Without `class_counts`, all classes share one pool of validation nodes."""
        fields: dict[str, Any] = {"class_counts": np.zeros(self.output_width, np.int64), **state}
        return ClassCalibration(self.output_names, self.positive_index, **fields)
