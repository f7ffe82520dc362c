"""The runs of each test set's search.

Test sets may overlap, and then one's validation nodes are another's test nodes. Each therefore has
a search of its own, which reads only the splits of that test set.
"""

import math
from typing import NamedTuple

from nodewise.config.runs import Runs
from nodewise.data.dataset import VAL, Dataset
from nodewise.data.predictions import Run, plan_runs
from nodewise.errors import UserError

MIN_RUNS_PER_TRIAL = 2  # summed over the test sets
SCREENING_NODE_COUNT = 3000  # validation nodes, summed over runs, that need no further run


class SearchPlan(NamedTuple):
    test_set: int
    runs: list[Run]  # to fit at the selected setting; at least one for each fold
    trial_runs: list[Run]  # those that score a finalist; empty if the metric is undefined in all
    screening_run_count: int  # how many of `trial_runs` score the other trials
    val_node_count: int  # of one run


def count_screening_runs(dataset: Dataset) -> int:
    """The most runs that screen a trial, summed over the test sets."""
    return max(dataset.test_set_count, MIN_RUNS_PER_TRIAL)


def plan_searches(dataset: Dataset, settings: Runs) -> list[SearchPlan]:
    """A plan for each test set that the runs of `settings` reach."""
    split_count, metric = len(dataset.splits), dataset.task.metric
    val_labels = [dataset.get_labels(VAL, split) for split in range(split_count)]
    test_sets = range(min(settings.count, dataset.test_set_count))
    if not all(any(val_labels[split] for split in dataset.list_splits(each)) for each in test_sets):
        raise UserError("compare selects on validation nodes, and there are none. Raise split.val.")
    is_scorable = [metric.is_defined(labels.values) for labels in val_labels]
    if not any(is_scorable[: settings.count]):
        raise UserError(
            f"compare selects on validation nodes, whose {metric.name} is undefined because they "
            "are all in one class. Label more nodes of the other class, or raise split.val."
        )

    all_runs = plan_runs(
        settings.model_copy(update={"count": max(settings.count, split_count)}), split_count
    )
    max_screening_count = count_screening_runs(dataset) // dataset.test_set_count
    plans = []
    for test_set in test_sets:
        splits = dataset.list_splits(test_set)
        runs = [run for run in all_runs if run.split in splits]
        trial_runs = [run for run in runs if is_scorable[run.split]]
        trial_runs = trial_runs[
            : max(sum(is_scorable[each] for each in splits), max_screening_count)
        ]
        val_node_count = math.ceil(sum(len(val_labels[each]) for each in splits) / len(splits))
        screening_count = max(1, round(SCREENING_NODE_COUNT / val_node_count))
        screening_count = min(screening_count, max_screening_count)
        plans.append(SearchPlan(test_set, runs, trial_runs, screening_count, val_node_count))
    return plans
