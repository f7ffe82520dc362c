"""The shared evaluation code, with metrics that are not accuracy-like."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from nodewise.config.schema import Params
from nodewise.data.task import Metric, Task
from nodewise.evaluation.diff.changes import find_changes
from nodewise.evaluation.diff.markdown import format_markdown
from nodewise.evaluation.diff.revision import Revision
from nodewise.evaluation.formatting import format_score_table
from nodewise.evaluation.intervals import compute_paired_difference
from nodewise.evaluation.scoring import find_best_index, summarize_runs
from nodewise.report.figures import comparison
from nodewise.tasks.classification import Classification
from tests.evaluation.helpers import (
    draw_probabilities,
    evaluate_predictions,
    make_empty_history,
    make_predictions,
    make_revision,
    write_results,
)
from tests.helpers import make_planted_dataset, prepare_dataset


def make_error_metric(name, factor):
    """The mean squared error of the probabilities times `factor`, declared as unbounded."""

    def compute_terms(labels, outputs):
        return factor * ((outputs - np.eye(3)[labels]) ** 2).sum(1)

    def compute_influence(labels, outputs):
        terms = compute_terms(labels, outputs)
        return (terms - terms.mean()) / len(terms)

    return Metric(
        name,
        lambda labels, outputs: float(compute_terms(labels, outputs).mean()),
        compute_influence,
        lambda labels: len(labels) > 0,
        bounds=(0, np.inf) if factor > 0 else (-np.inf, 0),
        direction=-1 if factor > 0 else 1,
    )


ERROR, NEGATED_ERROR = make_error_metric("error", 100), make_error_metric("negated_error", -100)


@dataclass(frozen=True)
class ErrorTask(Classification):
    loss_key = "other_loss"
    metrics = (ERROR, NEGATED_ERROR)
    metric = Task.metric


@pytest.fixture(params=[ERROR.name, NEGATED_ERROR.name])
def dataset(request):
    dataset = prepare_dataset(make_planted_dataset(900))
    return replace(dataset, task=ErrorTask(dataset.task.output_names, request.param))


def make_method(dataset, name, signal):
    generator = np.random.default_rng(signal)
    return make_predictions(name, draw_probabilities(dataset.labels, 3, signal, generator))


def test_best_score_follows_direction_and_undefined_score_ranks_last():
    assert find_best_index([None, 2, 1, 1], ERROR) == 2
    assert find_best_index([None, -2, -3], NEGATED_ERROR) == 1
    assert find_best_index([None, None], ERROR) == 0


@pytest.mark.parametrize(("signal", "verdict"), [(4, "helps"), (2, "unclear"), (1, "hurts")])
def test_summary_has_task_metrics_and_verdict_follows_direction(dataset, signal, verdict):
    methods = [make_method(dataset, *pair) for pair in (("gcn", signal), ("mlp", 0), ("trees", 2))]
    summary = evaluate_predictions(dataset, methods).summary
    gain, key = summary["graph_gain"], dataset.task.metric_name
    assert (gain["baseline"], gain["verdict"]) == ("trees", verdict)
    assert gain["mean"] == pytest.approx(summary["model"][key] - summary["baselines"]["trees"][key])
    assert gain["low"] < gain["mean"] < gain["high"]
    interval = summary["ensemble"]["interval"]
    assert interval["low"] < summary["ensemble"][key] < interval["high"]
    assert "other_loss" in summary["model"]
    assert format_score_table(summary, "s").split()[3:5] == ["error", "negated_error"]
    assert list(summarize_runs(dataset, methods[0]))[3:] == ["error", "negated_error"]


def test_interval_scales_with_unit_of_unbounded_metric(dataset):
    methods = make_method(dataset, "a", 3), make_method(dataset, "b", 1)
    small, large = (
        compute_paired_difference(dataset, *methods, make_error_metric("error", factor))
        for factor in (1e-4, 1e4)
    )
    assert np.allclose(np.array(small[:3]) * 1e8, large[:3])
    assert small.is_better


def test_two_perfect_methods_have_interval_of_width_zero(dataset):
    perfect = make_predictions("m", np.eye(3)[dataset.labels])
    difference = compute_paired_difference(dataset, perfect, perfect, dataset.task.metric)
    assert difference.to_dict() == {"mean": 0, "low": 0, "high": 0}


def test_diff_follows_direction(dataset):
    better, worse = (make_revision(dataset, make_method(dataset, "m", s)) for s in (3, 1))
    assert find_changes(better, worse).is_regression
    assert not find_changes(worse, better).is_regression
    assert f"{dataset.task.metric_name} is better" in format_markdown(find_changes(worse, better))


@pytest.mark.parametrize("signals", [(3, 2), (1, 2), (3, 1)])
def test_revision_matches_outputs_to_scores_of_task(dataset, signals):
    def make_signal_revision(model_signal, member_signal):
        model = make_method(dataset, "model", model_signal)
        return make_revision(dataset, model, [make_method(dataset, "member", member_signal)])

    summary = {
        section: {key: round(scores[key], 4) for key in ("error", "other_loss")}
        for section, scores in make_signal_revision(3, 2).scores.items()
    }
    outputs = make_signal_revision(*signals).outputs
    revision = Revision.from_files("r", {}, {"stages": {}}, summary, {}, outputs)
    assert (revision.outputs is outputs) == (signals == (3, 2))


def test_advice_follows_direction(dataset):
    better, worse = make_method(dataset, "trees", 4), make_method(dataset, "gcn", 0)

    def list_kinds(*methods):
        return [each["kind"] for each in evaluate_predictions(dataset, list(methods)).findings]

    assert list_kinds(better, worse) == []
    assert list_kinds(worse, better) == ["majority", "ensemble", "weak_model", "baseline"]
    assert list_kinds(worse) == ["majority"]


def test_comparison_figure_shows_scores_outside_unit_interval(dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    methods = [make_method(dataset, "gcn", 1)]
    results = write_results(dataset, methods, make_empty_history(dataset), Params())
    low, high = comparison.draw_figure(results).axes[0].get_xlim()
    assert low < results.summary["ensemble"][dataset.task.metric_name] < high
