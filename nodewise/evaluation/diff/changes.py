"""The comparison of two revisions' predictions."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nodewise.evaluation.diff.outputs import ENSEMBLE, MODEL, RevisionOutputs, list_test_sets
from nodewise.evaluation.diff.revision import Revision
from nodewise.evaluation.diff.scores import ScoreChange, compare_scores
from nodewise.evaluation.intervals import Difference
from nodewise.evaluation.task_modules import import_task_module


@dataclass(frozen=True)
class Changes:
    before: Revision
    after: Revision
    incomparable_reason: str = ""  # empty if the scores are comparable
    metric_name: str = ""  # of the task's metric in `after`
    # By ENSEMBLE or MODEL, and then by metric. Empty if there are no intervals.
    scores: dict[str, dict[str, ScoreChange]] = field(default_factory=dict)
    task_name: str = ""
    prediction_changes: Any = None  # of the ensemble, from the task's `find_prediction_changes`

    @property
    def unusable_revisions(self) -> list[Revision]:
        """The revisions whose outputs are missing or stale."""
        return [revision for revision in (self.before, self.after) if revision.describe_problem()]

    @property
    def method_keys(self) -> list[str]:
        """ENSEMBLE, if either revision has one, and MODEL."""
        has_ensemble = ENSEMBLE in self.before.scores or ENSEMBLE in self.after.scores
        return [ENSEMBLE, MODEL] if has_ensemble else [MODEL]

    @property
    def differences(self) -> dict[str, Difference]:
        """In the task's metric, by ENSEMBLE or MODEL."""
        return {key: scores[self.metric_name].difference for key, scores in self.scores.items()}

    @property
    def is_regression(self) -> bool:
        """Whether the ensemble or the model is significantly worse in `after`.

        Each is one side of a 95% interval, so the nominal false positive rate is at most 5%.
        """
        return any(difference.is_worse for difference in self.differences.values())

    @property
    def is_decidable(self) -> bool:
        return any(difference.is_defined for difference in self.differences.values())


def find_changes(before: Revision, after: Revision) -> Changes:
    """Compare the revisions node by node or, if either is unusable, by their committed files."""
    changes = Changes(before, after)
    if changes.unusable_revisions:
        return replace(changes, incomparable_reason=_find_metadata_mismatch(before, after))
    assert before.outputs and after.outputs
    old, new = before.outputs, after.outputs
    if old.dataset.graph.ids != new.dataset.graph.ids:
        used_counts = [outputs.count_used_nodes() for outputs in (old, new)]
        old_ids, new_ids = (np.array(outputs.dataset.graph.ids, object) for outputs in (old, new))
        _, old_rows, new_rows = np.intersect1d(
            old_ids, new_ids, assume_unique=True, return_indices=True
        )
        old, new = old.select_nodes(old_rows), new.select_nodes(new_rows)
        if used_counts != [outputs.count_used_nodes() for outputs in (old, new)]:
            return replace(changes, incomparable_reason="the labelled nodes differ")
    if reason := _find_output_mismatch(old, new):
        return replace(changes, incomparable_reason=reason)

    task = new.dataset.task
    by_metric = {metric.name: compare_scores(old, new, metric) for metric in task.metrics}
    scores = {
        key: {name: by_method[key] for name, by_method in by_metric.items()}
        for key in changes.method_keys
    }
    prediction_changes = import_task_module(task.name, "changes").find_prediction_changes(old, new)
    return Changes(before, after, "", task.metric_name, scores, task.name, prediction_changes)


def _find_output_mismatch(old: RevisionOutputs, new: RevisionOutputs) -> str:
    """Why outputs for the same nodes are not comparable, or "" if they are."""
    if old.dataset.task.output_names != new.dataset.task.output_names or not np.array_equal(
        old.dataset.labels, new.dataset.labels, equal_nan=True
    ):
        return "the labels differ"
    if list_test_sets(old.methods[MODEL]) != list_test_sets(new.methods[MODEL]):
        return "the runs cover different splits"
    if not all(map(np.array_equal, old.dataset.splits, new.dataset.splits)):
        return "the split differs"
    return ""


def _find_metadata_mismatch(before: Revision, after: Revision) -> str:
    """Why the revisions are not comparable according to their committed files, or ""."""
    if before.params.get("data.name") != after.params.get("data.name"):
        return "the source differs"
    if _get_split_counts(before) != _get_split_counts(after):
        return "the labelled nodes or the split differ"
    split_keys = (key for key in after.params if key.startswith("split.") and key != "split.val")
    if any(before.params.get(key) != after.params[key] for key in split_keys):
        return "the split's settings differ"
    return ""


def _get_split_counts(revision: Revision) -> tuple[int, int, int]:
    """The counts of classes, of test nodes, and of the other used nodes, from metrics/data.json."""
    classes, train, val, test = (
        revision.counts.get(key, 0) for key in ("classes", "train", "val", "test")
    )
    return classes, test, train + val
