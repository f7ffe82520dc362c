import math
from dataclasses import replace

import pytest

from nodewise.config.schema import Params
from nodewise.data.predictions import Run
from nodewise.errors import UserError
from nodewise.tuning.optimization import RunScore, TrialPruner, find_best_setting
from nodewise.tuning.planning import SearchPlan
from nodewise.tuning.space import TrialSpace
from tests.tuning.helpers import PREPARED

ACCURACY = PREPARED.dataset.task.metric
RUNS = [Run(seed, 0) for seed in range(8)]
PLAN = SearchPlan(0, RUNS, RUNS, screening_run_count=2, val_node_count=1500)
SPACE = TrialSpace(Params(model={"name": "grand"}), PREPARED.dataset)


@pytest.mark.parametrize(
    ("direction", "bounds", "good_score", "bad_score"),
    [(1, (0, 1), 0.9, 0.5), (-1, (0, 1), 0.1, 0.5), (1, (-200, -100), -110, -150)],
)
def test_published_settings_run_first_and_bad_trials_are_pruned(
    direction, bounds, good_score, bad_score
):
    calls = []

    def compute_scores(setting, runs):
        calls.append((setting, runs))
        if setting.get("train.lr") == 0.003:
            raise UserError("diverged")
        score = good_score if setting.get("model.grand.hops") == 2 else bad_score
        return [RunScore(score, loss=1)] * len(runs)

    metric = replace(ACCURACY, direction=direction, bounds=bounds)
    best_setting = find_best_setting(SPACE, compute_scores, metric, PLAN, 10)
    first_setting = calls[0][0]
    assert (first_setting["model.grand.hops"], first_setting["model.grand.views"]) == (8, 4)
    assert best_setting["model.grand.temperature"] == 0.3  # the second trial, which wins ties
    run_counts = {}
    for setting, runs in calls:
        run_counts[str(setting)] = max(run_counts.get(str(setting), 0), runs[-1].seed + 1)
    assert len(run_counts) == 10
    assert run_counts[str(best_setting)] == 8
    assert list(run_counts.values())[2] == 1
    assert sum(count > 2 for count in run_counts.values()) <= 3


def test_failed_settings_do_not_displace_finalists_with_negative_scores():
    tried_settings = []

    def compute_scores(setting, runs):
        if setting not in tried_settings:
            tried_settings.append(setting)
        if tried_settings.index(setting) < 4:
            raise UserError("diverged")
        return [RunScore(-0.5, loss=1)] * len(runs)

    metric = replace(ACCURACY, bounds=(-1, 0))
    assert find_best_setting(SPACE, compute_scores, metric, PLAN, 6) == tried_settings[4]


@pytest.mark.parametrize(
    ("bounds", "expected_run_count"), [((0, 1), 1), ((0, 100), 8), ((-math.inf, 1), 8)]
)
def test_pruning_threshold_scales_with_the_metric_range(bounds, expected_run_count):
    scored_runs = []

    def compute_scores(setting, runs):
        scored_runs.extend(runs)
        return [RunScore(setting["score"], loss=1)] * len(runs)

    pruner = TrialPruner(compute_scores, replace(ACCURACY, bounds=bounds), RUNS, 1500)
    pruner.evaluate_setting({"score": 0.9})
    assert pruner.evaluate_setting({"score": 0.8}) == pytest.approx(0.8)
    assert len(scored_runs) == len(RUNS) + expected_run_count


@pytest.mark.parametrize(("val_node_count", "expected_order"), [(59, [1, 0, 2]), (3000, [0, 1, 2])])
def test_loss_orders_only_the_settings_that_the_metric_cannot(val_node_count, expected_order):
    scores = [RunScore(0.90, loss=0.5), RunScore(0.88, loss=0.4), RunScore(0.7, loss=0.3)]
    pruner = TrialPruner(
        lambda setting, _: [scores[setting["index"]]], ACCURACY, RUNS[:1], val_node_count
    )
    for index in (2, 0, 1):
        pruner.evaluate_setting({"index": index})
    assert [setting["index"] for setting in pruner.rank_settings()] == expected_order
