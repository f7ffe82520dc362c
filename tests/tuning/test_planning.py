import pytest

from nodewise.config.runs import Runs
from nodewise.data.predictions import plan_runs
from nodewise.tuning.planning import plan_searches
from tests.tuning.helpers import prepare_overlapping_splits


@pytest.mark.parametrize("run_count", [1, 2, 7, 20])
@pytest.mark.parametrize("test_set_count", [1, 3])
@pytest.mark.parametrize("kind", ["stratified", "per_class"])
def test_each_plan_has_all_folds_of_one_test_set(kind, test_set_count, run_count):
    dataset = prepare_overlapping_splits(test_set_count, kind=kind).dataset
    plans = plan_searches(dataset, settings := Runs(count=run_count))
    assert [plan.test_set for plan in plans] == list(range(min(run_count, test_set_count)))
    for plan in plans:
        splits = set(dataset.list_splits(plan.test_set))
        assert {run.split for run in plan.runs} == {run.split for run in plan.trial_runs} == splits
    planned_runs = {run for plan in plans for run in plan.runs}
    assert planned_runs >= set(plan_runs(settings, len(dataset.splits)))
    assert sum(plan.screening_run_count for plan in plans) <= max(test_set_count, 2)
