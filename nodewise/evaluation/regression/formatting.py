"""The sentences of the results that refer to numbers."""

from typing import Any

from nodewise.evaluation.formatting import MIN_RELIABLE_VAL_COUNT
from nodewise.evaluation.regression.values import format_value
from nodewise.tasks.regression.calibration import compute_min_interval_node_count

UNDEFINED_SCORE_CAUSE = "The test nodes all have the same label. Label more nodes."
BASELINE_NAMES = {"majority": "majority (the mean)", "logreg": "logreg (ridge)"}


def format_coverage(summary: dict[str, Any], details: dict[str, Any]) -> str:
    """The test results of the intervals, from summary.json and details.json."""
    scores, val_count, coverage = summary["calibration"], details["val_nodes"], details["coverage"]
    if scores["coverage"] is None:
        return (
            f"A {coverage:.0%} interval needs {compute_min_interval_node_count(coverage)} "
            f"validation nodes. There are {val_count}, so `lower` and `upper` are blank."
        )
    text = (
        f"The {coverage:.0%} intervals hold the label for {scores['coverage']:.1%} of the test "
        f"nodes, and are {format_value(scores['interval_width'])} wide on average."
    )
    if val_count < MIN_RELIABLE_VAL_COUNT:
        text += f" With {val_count} validation nodes they are only a rough guide."
    return text
