"""How far the ensemble's predicted numbers differ between two revisions."""

from typing import NamedTuple

import numpy as np

from nodewise.evaluation.diff.outputs import RevisionOutputs
from nodewise.evaluation.regression.values import format_value


class ValueChanges(NamedTuple):
    changed_count: int  # of nodes with another prediction
    node_count: int  # of nodes in both revisions
    mean_change: float  # absolute, in the label's unit
    max_change: float


def find_prediction_changes(old: RevisionOutputs, new: RevisionOutputs) -> ValueChanges:
    """For revisions with the same nodes."""
    changes = abs(new.final_outputs.astype(float) - old.final_outputs)
    return ValueChanges(int(np.count_nonzero(changes)), len(changes), changes.mean(), changes.max())


def format_prediction_changes(changes: ValueChanges) -> list[str]:
    text = f"{changes.changed_count:,} of {changes.node_count:,} predictions changed."
    if changes.changed_count:
        text += (
            f" The mean absolute change is {format_value(changes.mean_change)}, and the largest "
            f"{format_value(changes.max_change)}."
        )
    return [text]
