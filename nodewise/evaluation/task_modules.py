"""Imports the analyses of one task. Each task has a package with these modules and names.

data_audit  audit_labels, count_labels, measure_homophily
leaks       TaskSample, a subclass of `audit.leaks.LabelSample`
advice      GUESS, UNDEFINED_SCORE_ADVICE, compute_guessing_statistics, is_above_chance,
            describe_predictions, has_label_dependent_edges
details     add_details, make_tables, make_leaderboard_columns
formatting  UNDEFINED_SCORE_CAUSE, BASELINE_NAMES, format_coverage
changes     find_prediction_changes, format_prediction_changes
"""

from importlib import import_module
from types import ModuleType
from typing import Literal

ModuleName = Literal["data_audit", "leaks", "advice", "details", "formatting", "changes"]


def import_task_module(task_name: str, module_name: ModuleName) -> ModuleType:
    """A stage thereby imports only the code of its own task and step."""
    return import_module(f"nodewise.evaluation.{task_name}.{module_name}")
