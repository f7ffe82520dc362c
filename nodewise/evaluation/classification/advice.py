"""The parts of `evaluation.findings` that refer to classes."""

import numpy as np

from nodewise.data.task import Calibration
from nodewise.errors import format_list
from nodewise.evaluation.classification.guessing import compute_guessing_statistics, is_above_chance
from nodewise.evaluation.classification.homophily import has_label_dependent_edges
from nodewise.evaluation.classification.predicted import predict_classes
from nodewise.evaluation.validation import OutOfFold

__all__ = ["compute_guessing_statistics", "has_label_dependent_edges", "is_above_chance"]

GUESS = "the majority class"
UNDEFINED_SCORE_ADVICE = "lack a class that it needs", "Label more nodes of the rare class."


def describe_predictions(ensemble: OutOfFold, calibration: Calibration) -> dict[str, str | None]:
    """Messages by kind of finding, for an ensemble that is better than guessing."""
    return {"never_predicted": _describe_unpredicted_classes(ensemble, calibration)}


def _describe_unpredicted_classes(ensemble: OutOfFold, calibration: Calibration) -> str | None:
    predicted = predict_classes(calibration, ensemble.outputs)
    class_indices = np.setdiff1d(ensemble.labels.values, predicted)
    if not len(class_indices):
        return None
    class_names = ensemble.dataset.task.output_names
    names = format_list([repr(class_names[index]) for index in class_indices])
    return (
        f"On validation, the ensemble never predicts {names}. To find such nodes, rank by the "
        "class's p_ column rather than reading `predicted`, or make it the source's positive_class."
    )
