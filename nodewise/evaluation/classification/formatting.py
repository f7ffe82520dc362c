"""The sentences of the results that refer to classes."""

from typing import Any

from nodewise.errors import format_list
from nodewise.evaluation.formatting import MIN_RELIABLE_VAL_COUNT
from nodewise.tasks.classification.calibration import PRECISION_NODE_COUNTS
from nodewise.tasks.conformal import compute_min_node_count

BASELINE_NAMES: dict[str, str] = {}  # each is shown under its own name
UNDEFINED_SCORE_CAUSE = (
    "The test nodes lack a class that it needs. Label more nodes of the rare class."
)


def format_coverage(summary: dict[str, Any], details: dict[str, Any]) -> str:
    """The test results of the label sets and the threshold, from summary.json and details.json."""
    scores, val_count = summary["calibration"], details["val_nodes"]
    sentences = [
        f"The {details['coverage']:.0%} label sets hold the true class for "
        f"{scores['coverage']:.1%} of the test nodes, with {scores['set_size']:.2f} classes on "
        "average."
    ]
    if val_count < MIN_RELIABLE_VAL_COUNT:
        sentences.append(f"With {val_count} validation nodes they are only a rough guide.")
    if "lowest_coverage" in scores:
        sentences += _describe_class_coverage(scores, details)
    if "positive_class" in scores:
        sentences += _describe_threshold(scores) + _describe_top_precisions(scores)
    return " ".join(sentences)


def _describe_class_coverage(scores: dict[str, Any], details: dict[str, Any]) -> list[str]:
    node_count = scores["lowest_coverage_nodes"]
    sentences = [
        f"The class with the lowest coverage is {scores['lowest_coverage_class']!r}: "
        f"{scores['lowest_coverage']:.1%} of {node_count:,} test node{'s' * (node_count != 1)}."
    ]
    min_count = compute_min_node_count(details["coverage"])
    rows = details["classes"]
    if names := [repr(row["class"]) for row in rows if row["calibration_nodes"] < min_count]:
        sentences.append(
            f"Coverage is not guaranteed for classes with fewer than {min_count} validation "
            f"nodes: {format_list(names)}."
        )
    return sentences


def _describe_threshold(scores: dict[str, Any]) -> list[str]:
    name, threshold = repr(scores["positive_class"]), scores["threshold"]
    if threshold is None:
        sentences = [
            f"A threshold for {name} needs validation nodes of that class and of another, so "
            "`predicted` is the most probable class."
        ]
    else:
        sentences = [
            f"`predicted` is {name} if its probability is at least {threshold:.4f}, a threshold "
            "fitted for F1 on the validation nodes. Accuracy and macro-F1 use the most probable "
            "class instead."
        ]
    if scores["f1"] is None:
        return [*sentences, f"No test node is {name}."]
    return [
        *sentences,
        f"On the test nodes, `predicted` has precision {scores['precision']:.3f}, recall "
        f"{scores['recall']:.3f} and F1 {scores['f1']:.3f} for {name}.",
    ]


def _describe_top_precisions(scores: dict[str, Any]) -> list[str]:
    parts = [
        f"{scores[key]:.3f} in the top {node_count:,}"
        for node_count in PRECISION_NODE_COUNTS
        if (key := f"precision_at_{node_count}") in scores
    ]
    if not parts or scores["f1"] is None:
        return []
    return [f"Ranked by that class's probability, precision is {', '.join(parts)}."]
