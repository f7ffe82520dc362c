"""What is predicted, and how it is scored. `nodewise.tasks` has the implementations.

*Label values* have a row for each node. *Outputs* are float32, nodes by `Task.output_names`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from nodewise.data.labels import Fold, Labels

# The metrics that can select epochs and settings. Preprocess resolves "auto".
MetricName = Literal["accuracy", "macro_f1", "roc_auc", "average_precision", "r2", "auto"]
TaskName = Literal["classification", "regression", "auto"]  # the reader resolves "auto"


@dataclass(frozen=True)
class Metric:
    """Its functions take label values and, except for `is_defined`, the outputs of those nodes."""

    name: str
    compute: Callable[[np.ndarray, np.ndarray], float]  # finite, even if undefined
    # Each node's first-order term of the score.
    compute_influence: Callable[[np.ndarray, np.ndarray], np.ndarray]
    is_defined: Callable[[np.ndarray], bool]
    bounds: tuple[float, float]
    direction: Literal[1, -1] = 1  # 1 if higher is better

    def compute_if_defined(self, values: np.ndarray, outputs: np.ndarray) -> float | None:
        return self.compute(values, outputs) if self.is_defined(values) else None


def has_labels(values: np.ndarray) -> bool:
    return len(values) > 0


def has_distinct_labels(values: np.ndarray) -> bool:
    return len(values) > 0 and bool(values.min() < values.max())


class Calibration(ABC):
    """A correction of outputs and their uncertainty, fitted on validation nodes."""

    @abstractmethod
    def make_output_columns(self, outputs: np.ndarray, coverage: float) -> dict[str, Any]:
        """The prediction and its uncertainty at `coverage`, as columns of predictions.csv."""

    @abstractmethod
    def make_detail_columns(self, outputs: np.ndarray) -> dict[str, Any]:
        """The last columns of predictions.csv, such as each class's probability."""

    @abstractmethod
    def score(self, values: np.ndarray, outputs: np.ndarray, coverage: float) -> dict[str, Any]:
        """The `calibration` section of metrics/summary.json, for the test nodes."""

    @abstractmethod
    def get_state(self) -> dict[str, Any]:
        """Arrays and JSON values, from which `Task.restore_calibration` restores it."""


@dataclass(frozen=True)
class Task(ABC):
    """Equal tasks encode labels and outputs alike."""

    name: ClassVar[str]  # its key in `nodewise.tasks.TASKS`
    loss_key: ClassVar[str]  # the name of `compute_loss` in the metrics files
    missing_label: ClassVar[Any]  # the value of an unlabelled node
    label_noun: ClassVar[str]  # what messages call its distinct labels, in the plural
    output_noun: ClassVar[str]  # what they call `output_names`
    can_be_traced: ClassVar[bool] = False  # whether `train.trace` can record its predictions

    output_names: tuple[str, ...]
    metric_name: str

    @property
    def output_width(self) -> int:
        return len(self.output_names)

    @property
    def metric(self) -> Metric:
        """The metric that selects epochs and settings."""
        return next(metric for metric in self.metrics if metric.name == self.metric_name)

    @property
    @abstractmethod
    def loss_name(self) -> str:
        """Its key in `nodewise.nn.objectives.OBJECTIVES`."""

    @property
    @abstractmethod
    def metrics(self) -> list[Metric]:
        """All reported metrics."""

    def get_state(self) -> dict[str, Any]:
        """JSON values, from which `nodewise.tasks.restore_task` restores it."""
        return {"name": self.name, **vars(self)}

    def restrict_fold(self, fold: Fold) -> tuple[Self, Fold]:
        """The task as `fold` alone defines it, and `fold` in that encoding.

        Test labels therefore cannot affect a fit, even through the output width.
        """
        task = self.restrict_to(np.concatenate([fold.train.values, fold.val.values]))
        return task, task.convert_fold(fold, self)

    def convert_fold(self, fold: Fold, source_task: "Task") -> Fold:
        """A `fold` of `source_task`, in this task's encoding."""
        train, val = (
            replace(labels, values=self.convert_labels(labels.values, source_task))
            for labels in (fold.train, fold.val)
        )
        return replace(fold, train=train, val=val)

    def make_inputs(self, labels: Labels) -> Labels:
        """`labels` as an estimator's inputs. Each value depends on its own label alone."""
        return labels

    @abstractmethod
    def describe_labels(self) -> str:
        """A phrase that follows a number of nodes, such as "in 3 classes"."""

    @abstractmethod
    def restrict_to(self, values: np.ndarray) -> Self:
        """The task whose encoding is defined by the label values in `values` alone."""

    @abstractmethod
    def convert_labels(self, values: np.ndarray, source_task: "Task") -> np.ndarray:
        """The label values of `source_task`, in this task's encoding."""

    @abstractmethod
    def convert_outputs(self, outputs: np.ndarray, source_task: "Task") -> np.ndarray:
        """The outputs of `source_task`, which is a restriction of this task, as this one's."""

    @abstractmethod
    def is_labelled(self, values: np.ndarray) -> np.ndarray:
        """A boolean for each node."""

    @abstractmethod
    def get_strata(self, values: np.ndarray) -> np.ndarray:
        """An integer for each labelled node. A generated split takes equal shares of each."""

    @abstractmethod
    def resolve_metric(self, train_values: np.ndarray) -> Self:
        """The task with a valid `metric_name` in place of "auto"."""

    @abstractmethod
    def compute_prior(self, values: np.ndarray) -> np.ndarray:
        """The best constant output for these labels, as one row."""

    @abstractmethod
    def compute_loss(self, values: np.ndarray, outputs: np.ndarray) -> float:
        """The mean loss that `loss_name` names."""

    @abstractmethod
    def activate_logits(self, logits: np.ndarray) -> np.ndarray:
        """The outputs for the unconstrained scores of a linear model or a booster."""

    @abstractmethod
    def differentiate_loss(
        self, values: np.ndarray, logits: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """The sum of the nodes' training losses, and its gradient with respect to `logits`."""

    @abstractmethod
    def make_votes(self, values: np.ndarray) -> np.ndarray:
        """A float32 row for each label, whose weighted sums `tally_votes` turns into outputs."""

    @abstractmethod
    def tally_votes(self, votes: np.ndarray, prior: np.ndarray) -> np.ndarray:
        """The outputs for sums of rows of `make_votes`. A row of zeros gets `prior`."""

    @abstractmethod
    def fit_average_weights(self, values: np.ndarray, outputs: list[np.ndarray]) -> np.ndarray:
        """A weight for each of `outputs`, summing to 1, such that their average has a low loss."""

    @abstractmethod
    def fit_output_scale(self, values: np.ndarray, outputs: np.ndarray) -> float:
        """The argument of `scale_outputs` with the lowest loss, or 1 if there are no nodes."""

    @abstractmethod
    def scale_outputs(self, outputs: np.ndarray, scale: float) -> np.ndarray:
        """`outputs` with more confidence if `scale` is above 1, and with less if it is below."""

    @abstractmethod
    def format_labels(self, values: np.ndarray) -> Any:
        """The `label` column of predictions.csv, as a pyarrow Array. Unlabelled nodes are null."""

    @abstractmethod
    def fit_calibration(self, values: np.ndarray, outputs: np.ndarray) -> Calibration:
        """For the label values and outputs of the validation nodes, of which there may be none."""

    @abstractmethod
    def restore_calibration(self, state: dict[str, Any]) -> Calibration:
        """The inverse of `Calibration.get_state`."""
