"""The results as text, from the JSON files alone."""

import textwrap
from types import ModuleType
from typing import Any

from nodewise import paths
from nodewise.data.artifacts import read_json
from nodewise.evaluation.task_modules import import_task_module

LINE_WIDTH = 100
UNDEFINED = "n/a"
MIN_RELIABLE_VAL_COUNT = 80  # with fewer, a coverage of 90% varies by over three points
METRIC_DISPLAY_NAMES = {
    "macro_f1": "macro-F1",
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
    "precision_at_k": "precision at k",
    "r2": "R2",
    "mae": "MAE",
    "rmse": "RMSE",
}


def import_task_formatting(details: dict[str, Any]) -> ModuleType:
    """For the content of details.json, which names its task unless that is classification."""
    return import_task_module(details.get("task", "classification"), "formatting")


def format_results() -> str:
    """The scores, the verdicts, the coverage and the findings of the current project."""
    summary, details = read_json(paths.SUMMARY), read_json(paths.DETAILS)
    wrapper = textwrap.TextWrapper(LINE_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    blocks, paragraphs, task_formatting = [], [], import_task_formatting(details)
    if "ensemble" in summary:  # which results lack until `dvc repro` has run after an upgrade
        blocks = [
            wrapper.fill(format_headline(summary, details)),
            format_member_table(summary, details),
        ]
        paragraphs = [format_verdict(summary, details)]
    paragraphs += [
        format_model_verdict(summary, details),
        task_formatting.format_coverage(summary, details),
        *(f"Audit: {finding['message']}" for finding in read_json(paths.AUDIT)["findings"]),
    ]
    blocks.append(format_score_table(summary, details["source"], task_formatting.BASELINE_NAMES))
    return "\n\n".join([*blocks, "\n".join(map(wrapper.fill, filter(None, paragraphs)))])


def format_headline(summary: dict[str, Any], details: dict[str, Any]) -> str:
    """A sentence with the ensemble's score, from summary.json and details.json."""
    ensemble, metric = summary["ensemble"], details["metric"]
    subject = f"The ensemble's test {format_metric_name(metric)} is"
    if ensemble[metric] is None:
        return f"{subject} undefined. {import_task_formatting(details).UNDEFINED_SCORE_CAUSE}"
    low, high = ensemble["interval"]["low"], ensemble["interval"]["high"]
    return f"{subject} {ensemble[metric]:.3f} (95% interval {low:.3f} to {high:.3f})."


def format_verdict(summary: dict[str, Any], details: dict[str, Any]) -> str:
    """A sentence on whether the graph helps the ensemble, from summary.json and details.json."""
    metric, ensemble = details["metric"], details["ensemble"]
    score, gain = summary["ensemble"][metric], summary["ensemble"]["graph_gain"]
    if score is None:
        return "Without a test score, there is no verdict on the graph."
    if not details["has_edges"]:
        return "The graph has no edges between nodes, so there is no verdict on them."
    if not any(member["uses_edges"] for member in ensemble["members"]):
        return "No member of the ensemble reads the edges, so it cannot show whether they help."
    if gain["verdict"] is None:
        return "Every member and baseline reads the edges, so there is no verdict on them."
    if not ensemble["uses_edges"]:
        conclusion = "The graph shows no benefit, since no member that reads edges earns a weight"
    elif gain["verdict"] == "unclear":
        conclusion = "It is unclear whether the graph helps"
    else:
        conclusion = f"With the ensemble, the graph {gain['verdict']}"
    return (
        f"{conclusion}: {format_metric_name(metric)} {score:.3f}, against "
        f"{ensemble['no_edge_score']:.3f} for the best ensemble without edges "
        f"({gain['mean']:+.3f}, {_format_gain_interval(gain)})."
    )


def format_model_verdict(summary: dict[str, Any], details: dict[str, Any]) -> str:
    """A sentence on the model's own gain from the edges, or "" if that is undefined."""
    name, gain = summary["model"]["name"], summary.get("graph_gain")
    if not gain or gain["verdict"] is None:
        return ""
    if details.get("ignores_edges"):
        return f"The model {name} reads no edges."
    return (
        f"The model {name} alone scores {gain['mean']:+.3f} against {gain['baseline']} without "
        f"edges ({_format_gain_interval(gain)})."
    )


def _format_gain_interval(gain: dict[str, Any]) -> str:
    return f"95% interval {gain['low']:+.3f} to {gain['high']:+.3f}"


def format_member_table(summary: dict[str, Any], details: dict[str, Any]) -> str:
    header = ["member", "weight", f"validation {format_metric_name(details['metric'])}"]
    return format_text_table([header, *list_member_rows(summary, details)])


def list_member_rows(summary: dict[str, Any], details: dict[str, Any]) -> list[list[str]]:
    """The name, weight and validation score of each candidate, in order of weight."""
    names = {"model": f"model ({summary['model']['name']})"}
    return [
        [
            names.get(row["name"], row["name"]),
            f"{row['weight']:.2f}",
            format_score(row["val_score"]),
        ]
        for row in details["ensemble"]["members"]
    ]


def format_score_table(
    summary: dict[str, Any], source_name: str, baseline_names: dict[str, str] | None = None
) -> str:
    """`baseline_names` has the names to show in place of the baselines' own."""
    keys = list_metric_names(summary["model"])
    sections = [(summary["model"]["name"], summary["model"])]
    for name, scores in summary["baselines"].items():
        sections.append(((baseline_names or {}).get(name, name), scores))
    if "ensemble" in summary:
        sections.insert(0, ("ensemble", summary["ensemble"]))
    rows = [
        [name, *(format_score(scores[key], scores.get(f"{key}_std")) for key in keys)]
        for name, scores in sections
    ]
    return format_text_table([[f"{source_name}, on test", *map(format_metric_name, keys)], *rows])


def format_effects_table(ablation: dict[str, Any]) -> str:
    """`ablation` is the content of ablation.json."""
    header = ["factor", "change", format_metric_name(ablation["metric"]), "95% interval", ""]
    rows = [
        [
            effect["factor"],
            f"{effect['against']} -> {effect['level']}",
            format_difference(effect["mean"]),
            format_interval(effect["low"], effect["high"]),
            effect["verdict"],
        ]
        for effect in ablation["effects"]
    ]
    return format_text_table([header, *rows])


def format_leaderboard_table(leaderboard: dict[str, Any]) -> str:
    """`leaderboard` is the content of leaderboard.json."""
    metric_name = format_metric_name(leaderboard["metric"])
    rows = [["model", "validation", f"test {metric_name}", "against the best"]]
    for row in leaderboard["rows"]:
        if row["val_score"] is None:
            rows.append([row["model"], "", "", "did not run"])
        else:
            test_score = format_score(row["test_score"], row["test_std"])
            rows.append([row["model"], f"{row['val_score']:.3f}", test_score, row["against_best"]])
    return format_text_table(rows)


def list_metric_names(model_scores: dict[str, Any]) -> list[str]:
    """The metrics in the `model` section of summary.json, each of which has a `_std` key."""
    return [key for key in model_scores if f"{key}_std" in model_scores]


def format_metric_name(name: str) -> str:
    return METRIC_DISPLAY_NAMES.get(name, name)


def format_score(score: float | None, std: float | None = None) -> str:
    if score is None:
        return UNDEFINED
    return f"{score:.3f}" if std is None else f"{score:.3f} +- {std:.3f}"


def format_difference(difference: float | None) -> str:
    return UNDEFINED if difference is None else f"{difference:+.4f}"


def format_interval(low: float | None, high: float | None) -> str:
    return UNDEFINED if low is None else f"{low:+.4f} to {high:+.4f}"


def format_text_table(rows: list[list[str]]) -> str:
    """Left-aligned columns. `tabulate` would add its import time to the evaluate stage."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
