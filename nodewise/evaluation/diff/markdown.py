"""The changes as Markdown, for a pull request's comment."""

from typing import Any

from nodewise.config.keys import format_param_value
from nodewise.evaluation.diff.changes import Changes
from nodewise.evaluation.diff.outputs import ENSEMBLE, MODEL
from nodewise.evaluation.diff.tables import (
    VERDICTS,
    format_change_cells,
    format_code,
    format_score_cell,
    format_table,
)
from nodewise.evaluation.formatting import format_metric_name, list_metric_names
from nodewise.evaluation.task_modules import import_task_module


def format_markdown(changes: Changes) -> str:
    before, after = changes.before, changes.after
    heading = f"### {format_code(before.name)} to {format_code(after.name)}"
    if changes.differences:
        metric_name = format_metric_name(changes.metric_name)
        heading += ": " + ", and ".join(
            f"the {key}'s {metric_name} is {difference.get_verdict(*VERDICTS)}"
            for key, difference in changes.differences.items()
        )
    blocks = [heading]
    if changes.incomparable_reason:
        blocks.append(f"**The scores are not comparable: {changes.incomparable_reason}.**")
    elif before.raw_data_hashes != after.raw_data_hashes:
        blocks.append(
            "The data differ."
            if changes.unusable_revisions
            else "The data differ, but not their labels or split, so the scores can be compared."
        )
    for revision in changes.unusable_revisions:
        blocks.append(
            f"No interval for {format_code(revision.name)}. {revision.describe_problem()}"
        )
    for revision in (before, after):
        if ENSEMBLE in changes.scores and ENSEMBLE not in revision.scores:
            blocks.append(
                f"{format_code(revision.name)} has no ensemble, so the ensemble is compared with "
                "its predictions.csv: the mean of its model's runs."
            )
    blocks += [_format_score_changes(changes, key) for key in changes.method_keys]
    if changes.prediction_changes:
        task_changes = import_task_module(changes.task_name, "changes")
        blocks += task_changes.format_prediction_changes(changes.prediction_changes)
    if param_table := _format_changed_values("param", before.params, after.params):
        blocks.append(param_table)
    elif not before.unapplied_keys and not after.unapplied_keys:
        blocks.append("No param changed.")
    blocks.append(_format_changed_values("data", before.counts, after.counts))
    return "\n\n".join(filter(None, blocks))


def _format_score_changes(changes: Changes, method_key: str) -> str:
    header, rows = [f"the {method_key}, on test", "before", "after"], []
    if changes.scores:
        header += ["change", "95% interval", ""]
        for name, change in changes.scores[method_key].items():
            rows.append([format_metric_name(name), *format_change_cells(change)])
        return format_table(header, rows)
    old, new = changes.before.scores, changes.after.scores
    for name in list_metric_names(old[MODEL] | new[MODEL]):
        scores = (sections.get(method_key, {}).get(name) for sections in (old, new))
        rows.append([format_metric_name(name), *map(format_score_cell, scores)])
    return format_table(header, rows)


def _format_changed_values(title: str, before: dict[str, Any], after: dict[str, Any]) -> str:
    def format_cell(values: dict[str, Any], key: str) -> str:
        return format_code(format_param_value(values[key])) if key in values else ""

    rows = [
        [format_code(key), format_cell(before, key), format_cell(after, key)]
        for key in before | after
        if before.get(key) != after.get(key)
    ]
    return format_table([title, "before", "after"], rows)
