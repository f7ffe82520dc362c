"""The predictions, and the ensemble's F1 scores by class, that differ between two revisions."""

from typing import NamedTuple

import numpy as np

from nodewise.evaluation.classification.class_scores import score_classes
from nodewise.evaluation.classification.predicted import predict_classes
from nodewise.evaluation.diff.outputs import ENSEMBLE, RevisionOutputs
from nodewise.evaluation.diff.scores import ScoreChange, compare_scores
from nodewise.evaluation.diff.tables import format_change_cells, format_code, format_table
from nodewise.tasks.classification.metrics import make_class_f1

MAX_TESTED_CLASS_COUNT = 40
FAMILYWISE_ERROR_RATE = 0.05  # divided among all classes (Bonferroni)


class ClassChanges(NamedTuple):
    changed_count: int  # of nodes with another predicted class
    node_count: int  # of nodes in both revisions
    classes: dict[str, ScoreChange]  # whose F1 changed significantly, the largest change first


def find_prediction_changes(old: RevisionOutputs, new: RevisionOutputs) -> ClassChanges:
    """For revisions with the same nodes, labels and test sets."""
    dataset = new.dataset
    predicted_before, predicted_after = (
        predict_classes(outputs.calibration, outputs.final_outputs) for outputs in (old, new)
    )
    # A class without a test node has an F1 of None, which becomes NaN and sorts last.
    f1_before, f1_after = (
        np.array(
            [row["f1"] for row in score_classes(each.dataset, each.methods[ENSEMBLE])[0]], float
        )
        for each in (old, new)
    )
    confidence_level = 1 - FAMILYWISE_ERROR_RATE / dataset.task.output_width
    order, classes = np.argsort(-abs(f1_after - f1_before), kind="stable"), {}
    for index in order[:MAX_TESTED_CLASS_COUNT].tolist():
        change = compare_scores(old, new, make_class_f1(index), confidence_level)[ENSEMBLE]
        if change.difference.is_better or change.difference.is_worse:
            classes[dataset.task.output_names[index]] = change
    return ClassChanges(int(np.sum(predicted_before != predicted_after)), len(dataset), classes)


def format_prediction_changes(changes: ClassChanges) -> list[str]:
    changed_count, node_count, classes = changes
    header = ["class that moved", "F1 before", "after", "change", "interval", ""]
    rows = [[format_code(name), *format_change_cells(change)] for name, change in classes.items()]
    share = changed_count / node_count
    return [
        f"{changed_count:,} of {node_count:,} predictions changed ({share:.1%}).",
        format_table(header, rows) or "No class moved beyond noise.",
    ]
