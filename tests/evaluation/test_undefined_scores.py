"""A score that is undefined is None in every output, and is never replaced by a number."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Text
from scipy import sparse

from nodewise.config.schema import Params
from nodewise.data.dataset import TEST, TRAIN, VAL
from nodewise.data.matrices import as_csr
from nodewise.errors import UserError
from nodewise.evaluation.classification.class_scores import score_classes
from nodewise.evaluation.diff.changes import find_changes
from nodewise.evaluation.diff.markdown import format_markdown
from nodewise.evaluation.formatting import (
    format_effects_table,
    format_leaderboard_table,
    format_results,
)
from nodewise.pipeline.train import train_model
from nodewise.report.figures import ablation, classes, comparison, leaderboard
from nodewise.report.page import render_report
from nodewise.tuning.ablation import run_ablation
from nodewise.tuning.compare import LeaderboardEntry, compare_models
from nodewise.tuning.leaderboard import make_leaderboard
from tests.evaluation.helpers import (
    compute_data_metrics,
    evaluate_predictions,
    make_empty_history,
    make_revision,
    repeat_on_splits,
    replace_task,
    write_results,
)
from tests.helpers import make_planted_dataset, prepare_data, prepare_dataset

PARAMS = Params(runs={"count": 2}, train={"max_epochs": 3})


def make_data(class_count, metric_name, subset=TEST):
    """Prepared data whose last class has no node in `subset`."""
    raw_dataset = make_planted_dataset(120, class_count=class_count)
    data = prepare_data(replace_task(raw_dataset, metric_name=metric_name))
    splits, labels = data.dataset.splits, data.dataset.labels
    splits[(splits == subset) & (labels == class_count - 1)] = TRAIN
    return data


def make_perfect_method(dataset, name="gcn"):
    outputs = np.eye(dataset.task.output_width)[dataset.labels]
    return repeat_on_splits(dataset, name, outputs, uses_edges=name == "gcn")


def compute_summary(dataset):
    methods = [make_perfect_method(dataset, name) for name in ("gcn", "mlp")]
    return evaluate_predictions(dataset, methods).summary


def test_class_without_test_nodes_has_no_scores_and_is_not_averaged():
    dataset = make_data(3, "macro_f1").dataset
    assert compute_summary(dataset)["model"]["macro_f1"] == 1
    rows = score_classes(dataset, make_perfect_method(dataset))[0]
    assert [(row["f1"], row["support"]) for row in rows] == [(1, 12), (1, 12), (None, 0)]


def test_roc_auc_and_its_interval_are_none_for_one_class():
    summary = compute_summary(make_data(2, "roc_auc").dataset)
    assert summary["model"]["accuracy"] == 1
    assert summary["model"]["roc_auc"] is summary["model"]["roc_auc_std"] is None
    assert summary["baselines"]["mlp"]["roc_auc"] is summary["ensemble"]["roc_auc"] is None
    for key in ("interval", "graph_gain"):
        assert set(summary["ensemble"][key].values()) == {None}
    assert set(summary["graph_gain"].values()) == {None, "mlp"}


def test_split_with_undefined_score_is_excluded_from_mean():
    dataset = make_data(2, "roc_auc").dataset
    valid_splits = prepare_dataset(make_planted_dataset(120, class_count=2)).splits
    splits = np.vstack([dataset.splits[0], valid_splits[0]])
    summary = compute_summary(replace(dataset, splits=splits, fold_count=1))
    for scores in (summary["model"] | summary, summary["ensemble"]):
        assert (scores["roc_auc"], scores["graph_gain"]["mean"]) == (1, 0)


def test_undefined_validation_score_is_reported_and_rejected_by_compare(tmp_path):
    dataset, features = make_data(2, "roc_auc", VAL)
    assert compute_summary(dataset)["model"]["val_score"] is None
    methods, data_findings = [make_perfect_method(dataset)], [{"kind": "heterophily"}]
    (finding,) = evaluate_predictions(dataset, methods, data_findings=data_findings).findings
    assert finding["kind"] == "undefined_score"
    with pytest.raises(UserError, match="roc_auc is undefined"):
        compare_models(dataset, features, Params(compare={"models": ["gcn"]}), tmp_path)


@pytest.mark.parametrize("loop_weight", [0, 1])
def test_graph_without_edges_has_no_verdict(loop_weight, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adjacency = as_csr(loop_weight * sparse.eye_array(150))
    dataset = prepare_dataset(make_planted_dataset().replace_graph(adjacency=adjacency))
    methods = [make_perfect_method(dataset, name) for name in ("gcn", "mlp")]
    summary = write_results(dataset, methods, make_empty_history(dataset), PARAMS).summary
    assert set(summary["graph_gain"].values()) == {None, "mlp"}
    assert set(summary["ensemble"]["graph_gain"].values()) == {None}
    assert "has no edges" in format_results()


def test_diff_is_undecidable_for_undefined_score():
    dataset = make_data(2, "roc_auc").dataset
    revision = make_revision(dataset, make_perfect_method(dataset))
    changes = find_changes(revision, revision)
    assert not changes.is_decidable
    assert not changes.is_regression
    assert "| ROC AUC | n/a | n/a | n/a | n/a | undefined |" in format_markdown(changes)


def test_tables_figures_and_report_show_undefined_scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset, _ = data = make_data(2, "roc_auc")
    trained, baseline = train_model(*data, PARAMS), make_perfect_method(dataset, "mlp")
    baseline = replace(baseline, runs=trained.predictions.runs, outputs=baseline.outputs[:2])
    methods = [trained.predictions, baseline]
    results = write_results(dataset, methods, trained.history, PARAMS)
    assert "ROC AUC is undefined" in format_results()

    entries = [LeaderboardEntry(method.name, method, 0.9) for method in methods]
    results = replace(
        results,
        leaderboard={"metric": "roc_auc", "rows": make_leaderboard(dataset, entries)},
        ablation=run_ablation(*data, PARAMS.with_values({"ablate.grid": {"model.hidden": [2, 4]}})),
    )
    assert format_leaderboard_table(results.leaderboard).endswith("n/a            undefined")
    assert format_effects_table(results.ablation).endswith("undefined")

    for module, expected in (
        (classes, "no test node"),
        (comparison, "test accuracy"),
        (leaderboard, "n/a"),
        (ablation, "undefined"),
    ):
        texts = module.draw_figure(results).findobj(Text)
        assert any(expected in text.get_text() for text in texts)
    page = render_report(results, [], compute_data_metrics(data), [], PARAMS)
    assert "<td>1</td><td>n/a</td><td>n/a</td><td>n/a</td><td>n/a</td><td>0</td>" in page
