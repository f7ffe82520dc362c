"""The table of the compare stage. Test scores are first computed here, after every selection."""

from typing import Any

from nodewise.config.keys import format_assignments
from nodewise.data.dataset import PRIMARY_SPLIT, Dataset
from nodewise.evaluation.intervals import ScoreStatistics
from nodewise.evaluation.scoring import summarize_runs
from nodewise.evaluation.task_modules import import_task_module
from nodewise.tuning.compare import LeaderboardEntry


def make_leaderboard(dataset: Dataset, entries: list[LeaderboardEntry]) -> list[dict[str, Any]]:
    """A row for each of the sorted `entries`, with its test score's difference from the first."""
    rows: list[dict[str, Any]] = []
    best: ScoreStatistics | None = None
    task_details = import_task_module(dataset.task.name, "details")
    for entry in entries:
        if entry.predictions is None:
            empty_row = dict.fromkeys(rows[0])
            rows.append(empty_row | {"model": entry.name, "settings": "", "note": entry.note})
            continue
        statistics = ScoreStatistics.from_predictions(
            dataset, entry.predictions, dataset.task.metric
        )
        best = best or statistics
        difference = statistics.subtract(best)
        primary = entry.selections.get(PRIMARY_SPLIT)
        rows.append(
            {"model": entry.name}
            | summarize_runs(dataset, entry.predictions)
            | {"val_score": entry.val_score}
            | {
                "against_best": difference.get_verdict("better", "worse", "tied")
                if rows
                else "best"
            }
            | {
                "gap_low": difference.low if rows else 0.0,
                "gap_high": difference.high if rows else 0.0,
            }
            | task_details.make_leaderboard_columns(dataset, entry.predictions)
            | {
                "settings": format_assignments(primary.setting) if primary else "",
                "note": entry.note,
                "primary_rank": entry.primary_rank,
                "setting_count": entry.count_settings() or None,
            }
        )
    return rows
